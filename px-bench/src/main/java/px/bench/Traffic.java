package px.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import px.bench.client.Answer;
import px.bench.client.JdbcClient;

/** Clients that repeat one query until closed. An error or a wrong answer goes to the report. */
final class Traffic implements AutoCloseable {
  private final Report report;
  private final String sql;
  private final Answer right;
  private final List<Samples> millis = new ArrayList<>();
  private final AtomicInteger onPrimary = new AtomicInteger();
  private final AtomicInteger errors = new AtomicInteger();
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean closed;

  /** Starts them, each under this {@code polar_px_workers_policy}, with the run's first query. */
  Traffic(Run run, int clients, String policy) throws SQLException {
    report = run.report();
    sql = run.queries().getFirst().sql(run.seed());
    try (JdbcClient primary = run.target().primary()) {
      right = primary.run(sql);
    }
    for (int i = 0; i < clients; i++) {
      JdbcClient px = run.target().px();
      px.execute("SET polar_px_workers_policy = " + policy);
      var times = new Samples();
      millis.add(times);
      threads.add(Thread.ofPlatform().daemon().unstarted(() -> repeat(px, times)));
    }
    threads.forEach(Thread::start);
  }

  /** For each client, the times of its queries. */
  List<Samples> millis() {
    return millis;
  }

  int answered() {
    return millis.stream().mapToInt(Samples::count).sum();
  }

  int onPrimary() {
    return onPrimary.get();
  }

  int errors() {
    return errors.get();
  }

  /** Lets the queries that run finish. */
  @Override
  public void close() {
    closed = true;
    threads.forEach(Uninterruptibles::joinUninterruptibly);
  }

  private void repeat(JdbcClient px, Samples times) {
    try (px) {
      while (!closed) {
        Answer answer = px.run(sql);
        report.check("the query", answer.differenceFrom(right));
        times.add(answer.millis());
        if (!answer.notices().isEmpty()) {
          onPrimary.incrementAndGet();
        }
      }
    } catch (SQLException e) {
      errors.incrementAndGet();
      report.check("a client", Optional.of(e.toString()));
    }
  }
}
