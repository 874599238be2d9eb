package px.server.consistency;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import px.server.testing.Sql;

/** Accounts whose balances always add up to {@link #TOTAL}, whatever commits. */
final class Bank {
  static final int ACCOUNTS = 8_000;
  static final String TOTAL = Long.toString(ACCOUNTS * 1000L);
  static final String SUM = "SELECT sum(balance) FROM accounts";

  /** The pages start full, so that many updates move their row to another block. */
  static final String SCHEMA =
      """
      CREATE TYPE tier AS ENUM ('basic', 'plus');
      CREATE TABLE branches AS SELECT i AS id, 'branch ' || i AS name FROM generate_series(0, 19) i;
      CREATE TABLE accounts (id int PRIMARY KEY, branch int, balance bigint, tier tier, note text);
      INSERT INTO accounts
      SELECT i, i %% 20, 1000, (enum_range(NULL::tier))[1 + i %% 2], repeat('x', 100) FROM generate_series(0, %d) i;
      ALTER TABLE accounts ADD fee int DEFAULT 1;
      CREATE TABLE ledger (account int, amount int, book int) PARTITION BY LIST (book);
      CREATE TABLE ledger_0 PARTITION OF ledger FOR VALUES IN (0);
      CREATE TABLE ledger_1 PARTITION OF ledger FOR VALUES IN (1);
      INSERT INTO ledger SELECT i, i %% 7, i %% 2 FROM generate_series(1, 2000) i;
      VACUUM ANALYZE;
      """
          .formatted(ACCOUNTS - 1);

  private static final Pattern BLOCKS =
      Pattern.compile("Blocks: cache=(\\d+) replicas=(\\d+) primary=(\\d+)");

  /** Where a sample of scans got their blocks. */
  static final class BlockSources {
    private final LongAdder cached = new LongAdder();
    private final LongAdder all = new LongAdder();

    void sample(Connection px, String sql) throws SQLException {
      Matcher blocks = BLOCKS.matcher(String.join("\n", Sql.rows(px, "EXPLAIN ANALYZE " + sql)));
      while (blocks.find()) {
        cached.add(Long.parseLong(blocks.group(1)));
        IntStream.rangeClosed(1, 3).forEach(group -> all.add(Long.parseLong(blocks.group(group))));
      }
    }

    double cachedShare() {
      return cached.doubleValue() / Math.max(1, all.sum());
    }
  }

  private Bank() {}

  /** Two updates, for one transaction. They lock in id order, so that transfers cannot deadlock. */
  static String transfer(Random random) {
    int from = random.nextInt(ACCOUNTS - 1);
    int amount = random.nextInt(1, 100);
    return adjust(from, -amount) + adjust(random.nextInt(from + 1, ACCOUNTS), amount);
  }

  static String adjust(int account, int amount) {
    return "UPDATE accounts SET balance = balance + %d WHERE id = %d;".formatted(amount, account);
  }
}
