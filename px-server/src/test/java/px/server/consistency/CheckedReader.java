package px.server.consistency;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import px.server.testing.Sql;

/**
 * One session's seeded queries through px, each checked against the bank's total or against the
 * primary.
 */
final class CheckedReader {
  /** Whatever the snapshot, these give the total. */
  private static final List<String> INVARIANTS =
      List.of(
          Bank.SUM,
          "SELECT sum(balance) FROM accounts a JOIN branches b ON b.id = a.branch",
          "SELECT sum(2 * a.balance - b.balance) FROM accounts a JOIN accounts b USING (id)");

  private static final List<String> QUERIES =
      List.of(
          "SELECT count(*), sum(balance * id), sum(fee), sum(length(note)) FROM accounts WHERE id"
              + " <> %d",
          "SELECT tier, count(*), sum(balance * branch) FROM accounts WHERE id <> %d GROUP BY tier",
          "SELECT name, b.id, sum(balance) FROM accounts a JOIN branches b ON b.id = a.branch WHERE"
              + " a.id <> %d GROUP BY 1, 2",
          "SELECT book, count(*), sum(amount * balance) FROM ledger JOIN accounts ON id = account"
              + " WHERE id <> %d GROUP BY book",
          "SELECT count(*), sum(balance) FROM accounts WHERE id IN (SELECT account FROM ledger"
              + " WHERE account %% 500 = %d)",
          "SELECT id, balance FROM accounts WHERE id >= %d ORDER BY balance DESC, id LIMIT 5",
          "SELECT id, balance, fee FROM accounts WHERE id %% 500 = %d",
          "SELECT sum(balance * id) FROM accounts WHERE note ~ '^x' AND id <> %d");

  /** What all readers have seen. */
  static final class Tally {
    final AtomicInteger checked = new AtomicInteger();
    final AtomicInteger asPx = new AtomicInteger();
    final List<String> wrong = new CopyOnWriteArrayList<>();
    final Map<String, Integer> fallbacks = new ConcurrentHashMap<>();
    final Bank.BlockSources blocks = new Bank.BlockSources();
  }

  private final Random random;
  private final Tally tally;
  private boolean cached;

  CheckedReader(long seed, Tally tally) {
    this.random = new Random(seed);
    this.tally = tally;
  }

  void read(Connection px) throws SQLException {
    int dice = random.nextInt(40);
    cached = dice % 20 != 1;
    if (!cached) {
      Sql.execute(px, "SET polar_px_use_cache = off");
    }
    if (dice == 0) {
      tally.blocks.sample(px, Bank.SUM);
    } else if (dice < 20) {
      String sql = INVARIANTS.get(random.nextInt(INVARIANTS.size()));
      List<String> rows = onPx(px, sql);
      judge(rows.equals(List.of(Bank.TOTAL)), sql, rows, List.of(Bank.TOTAL));
    } else {
      underOneSnapshot(
          px, QUERIES.get(random.nextInt(QUERIES.size())).formatted(random.nextInt(500)));
    }
    if (!cached) {
      Sql.execute(px, "RESET polar_px_use_cache");
    }
  }

  /**
   * A renamed enum value or an attached partition shows even under an old snapshot. So PostgreSQL
   * answers before PX does and, if they differ, after it too; PX must agree with one of the two.
   */
  private void underOneSnapshot(Connection px, String sql) throws SQLException {
    Sql.execute(px, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    List<String> before = sorted(Sql.rows(px, "/*+ NoPX() */ " + sql));
    List<String> rows = onPx(px, sql);
    judge(
        rows.equals(before) || rows.equals(sorted(Sql.rows(px, "/*+ NoPX() */ " + sql))),
        sql,
        rows,
        before);
    Sql.execute(px, "COMMIT");
  }

  private List<String> onPx(Connection px, String sql) throws SQLException {
    try (Statement statement = Sql.statement(px)) {
      List<String> rows = sorted(Sql.lines(statement.executeQuery("/*+ PX() */ " + sql)));
      List<String> reasons = Sql.infos(statement);
      reasons.forEach(reason ->
          tally.fallbacks.merge(reason.replaceAll("\\b\\d{1,4}\\b|\\d{6,}", "N"), 1, Integer::sum));
      tally.asPx.addAndGet(reasons.isEmpty() ? 1 : 0);
      return rows;
    }
  }

  private void judge(boolean right, String sql, List<String> rows, List<String> expected) {
    tally.checked.incrementAndGet();
    if (!right) {
      tally.wrong.add(
          "%s gave %s, not %s, %s the cache"
              .formatted(sql, rows, expected, cached ? "with" : "without"));
    }
  }

  private static List<String> sorted(List<String> rows) {
    return rows.stream().sorted().toList();
  }
}
