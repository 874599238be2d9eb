package px.server.consistency;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** Queries through px, while money moves directly on the primary. */
class BankTransfersTest {
  private static TestCluster cluster;
  private static String database;

  @BeforeAll
  static void openTheBank() {
    cluster = TestCluster.shared();
    database = cluster.newDatabase("bank", Bank.SCHEMA);
  }

  @Test
  void aThousandSumsRunAsPxFromTheCacheAndGiveTheTotal() throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger transfers = new AtomicInteger();
    // Keeps the writer in proportion to the queries on a slow machine.
    Semaphore turns = new Semaphore(0);
    Bank.BlockSources blocks = new Bank.BlockSources();
    try (Connection px = cluster.connect(database);
        Connection primary = cluster.connectPrimary(database);
        Statement statement = Sql.statement(px);
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Sql.execute(px, Sql.FORCE_PX);
      Sql.execute(px, "SELECT polar_px_prewarm('accounts')");
      Future<?> writer =
          threads.submit(() -> {
            for (Random random = new Random(1); !done.get(); transfers.incrementAndGet()) {
              Sql.execute(primary, Bank.transfer(random));
              turns.acquire();
            }
            return null;
          });
      try {
        for (int i = 0; i < 1000; i++) {
          turns.release(3);
          assertThat(Sql.lines(statement.executeQuery(Bank.SUM))).containsExactly(Bank.TOTAL);
          assertThat(Sql.infos(statement)).as("fallbacks").isEmpty();
          if (i % 50 == 0) {
            blocks.sample(px, Bank.SUM);
          }
        }
      } finally {
        done.set(true);
        turns.release();
      }
      writer.get();
    }
    assertThat(transfers.get()).isGreaterThan(100);
    assertThat(blocks.cachedShare()).isGreaterThan(0.5);
  }

  @Test
  void aQuerySeesTheRowCommittedJustBeforeIt() throws SQLException {
    try (Connection px = cluster.connect(database);
        Connection primary = cluster.connectPrimary(database)) {
      Sql.execute(px, Sql.FORCE_PX);
      for (int i = 1; i <= 20; i++) {
        Sql.execute(primary, "SET synchronous_commit = " + (i % 2 == 0));
        Sql.execute(primary, "INSERT INTO branches VALUES (-%d, 'new')".formatted(i));
        assertThat(Sql.rowsAsPx(px, "SELECT count(*), min(id) FROM branches WHERE id < 0"))
            .containsExactly(i + "|-" + i);
      }
    }
  }
}
