package px.server.consistency;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import px.server.testing.Sql;

/** One session's seeded writes to the {@link Bank}. Every commit keeps the total. */
final class WriteMix {
  private final Random random;
  private final String preparedName;

  WriteMix(long seed) {
    random = new Random(seed);
    preparedName = "'stress " + seed + "'";
  }

  /** Clears what this session left when it lost its connection. */
  void recover(Connection primary) throws SQLException {
    if (!Sql.rows(primary, "SELECT 1 FROM pg_prepared_xacts WHERE gid = " + preparedName)
        .isEmpty()) {
      Sql.execute(primary, "ROLLBACK PREPARED " + preparedName);
    }
  }

  void changeRows(Connection primary) throws SQLException, IOException {
    String transfer = Bank.transfer(random);
    int account = random.nextInt(Bank.ACCOUNTS - 100);
    switch (random.nextInt(20)) {
      case 0, 1, 2 -> Sql.execute(primary, "BEGIN; SAVEPOINT a;" + transfer + "RELEASE a; COMMIT");
      case 3 ->
          Sql.execute(
              primary,
              "BEGIN; SAVEPOINT a;"
                  + Bank.adjust(account, 5)
                  + "ROLLBACK TO a;"
                  + transfer
                  + "COMMIT");
      case 4 -> Sql.execute(primary, "BEGIN;" + Bank.adjust(account, 5) + "ROLLBACK");
      case 5, 6 ->
          Sql.execute(primary, "BEGIN; SET LOCAL synchronous_commit = off;" + transfer + "COMMIT");
      case 7, 8 -> {
        Sql.execute(
            primary, "BEGIN; SAVEPOINT a;" + transfer + "PREPARE TRANSACTION " + preparedName);
        Sql.execute(
            primary,
            (random.nextInt(4) == 0 ? "ROLLBACK" : "COMMIT") + " PREPARED " + preparedName);
      }
      case 9 ->
          Sql.execute(
              primary,
              "UPDATE accounts SET note = repeat('y', %d) WHERE id = %d"
                  .formatted(random.nextInt(400), account));
      case 10 ->
          Sql.execute(
              primary,
              "WITH old AS (DELETE FROM ledger_0 WHERE account = %d RETURNING *) INSERT INTO ledger_0 SELECT account, amount + 1, 0 FROM old"
                  .formatted(account % 1000));
      case 11 ->
          primary
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyIn(
                  "COPY ledger_" + account % 2 + " FROM STDIN",
                  new StringReader("%d\t3\t%d\n".formatted(account, account % 2).repeat(5)));
      case 12 ->
          Sql.execute(
              primary,
              random.nextInt(10) == 0
                  ? overflowSubtransactions(account)
                  : "SELECT FROM accounts WHERE id = %d FOR UPDATE".formatted(account));
      default -> Sql.execute(primary, transfer);
    }
  }

  /** Maintenance and DDL, on a session of its own. */
  void changeTables(Connection primary) throws SQLException {
    int n = random.nextInt(1000);
    List<String> statements =
        switch (random.nextInt(16)) {
          case 0 -> List.of("ALTER TABLE accounts DROP fee, ADD fee int DEFAULT " + n);
          case 1 ->
              List.of(
                  "ALTER TYPE tier RENAME VALUE '%s' TO 'plus %d'"
                      .formatted(
                          Sql.value(primary, "SELECT enum_last(NULL::tier)"), System.nanoTime()));
          case 2 -> List.of("VACUUM FULL " + (n % 4 == 0 ? "accounts" : "ledger"));
          case 3, 4 ->
              List.of(
                  "TRUNCATE ledger_0; INSERT INTO ledger_0 SELECT i, %d, 0 FROM generate_series(1, 1000) i"
                      .formatted(n));
          case 5 ->
              List.of(
                  "DROP INDEX IF EXISTS by_branch",
                  "CREATE INDEX CONCURRENTLY by_branch ON accounts (branch)");
          case 6 -> List.of("REINDEX TABLE accounts");
          case 7, 8 ->
              List.of(
                  Sql.value(
                              primary,
                              "SELECT relispartition FROM pg_class WHERE relname = 'ledger_1'")
                          .equals("t")
                      ? "ALTER TABLE ledger DETACH PARTITION ledger_1"
                      : "ALTER TABLE ledger ATTACH PARTITION ledger_1 FOR VALUES IN (1)");
          case 9 ->
              List.of(
                  "UPDATE branches SET name = 'branch %d' WHERE id = %d".formatted(n, n % 20),
                  "ANALYZE");
          case 10 -> List.of("DELETE FROM ledger_1 WHERE account > 2000", "VACUUM ledger_1");
          case 11 -> List.of("CREATE TEMP TABLE scratch (a int PRIMARY KEY) ON COMMIT DROP");
          case 12 -> List.of("CHECKPOINT");
          default -> List.of("VACUUM accounts");
        };
    for (String statement : statements) {
      Sql.execute(primary, statement);
    }
  }

  /** More than the 64 that a snapshot can list. */
  private static String overflowSubtransactions(int account) {
    return IntStream.range(0, 70)
        .mapToObj(i -> "SAVEPOINT s;" + Bank.adjust(account + i, i % 2 == 0 ? 1 : -1))
        .collect(joining("", "BEGIN;", "COMMIT"));
  }
}
