package px.bench;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLong;
import px.bench.client.Answer;
import px.bench.client.Client;

/** Several clients work through one shuffled list of queries. */
final class Throughput {
  private record Done(double perSecond, Map<String, Answer> answers) {}

  private Throughput() {}

  static void measure(Run run, int clients)
      throws InterruptedException, ExecutionException, SQLException {
    run.warmUp();
    List<String> work = new ArrayList<>();
    run.variants().forEach(variant -> run.queries().forEach(query -> work.add(query.sql(variant))));
    Collections.shuffle(work, new Random(run.seed()));
    run.progress().show("PostgreSQL, serial");
    Done serial = drain(work, clients, () -> run.target().postgres(false));
    run.progress().show("PostgreSQL, parallel");
    Done parallel = drain(work, clients, () -> run.target().postgres(true));
    run.progress().show("px");
    Done px = drain(work, clients, run.target()::px);
    px.answers()
        .forEach((sql, answer) ->
            run.report()
                .check(sql, answer.differenceFrom(requireNonNull(serial.answers().get(sql)))));
    double best = Math.max(serial.perSecond(), parallel.perSecond());
    long fallbacks =
        px.answers().values().stream().filter(answer -> !answer.notices().isEmpty()).count();
    run.report()
        .table("clients", "px queries/s", "PostgreSQL queries/s", "x PostgreSQL", "on the primary");
    run.report()
        .row(
            clients,
            px.perSecond(),
            best,
            px.perSecond() / best,
            fallbacks + " of " + px.answers().size());
  }

  private static Done drain(List<String> work, int count, Callable<Client> connect)
      throws InterruptedException, ExecutionException {
    ConcurrentLinkedQueue<String> queue = new ConcurrentLinkedQueue<>(work);
    Map<String, Answer> answers = new ConcurrentHashMap<>();
    AtomicLong start = new AtomicLong();
    Phaser connected = new Phaser(count);
    Callable<Boolean> client =
        () -> {
          try (Client session = connect.call()) {
            connected.arriveAndAwaitAdvance();
            start.compareAndSet(0, System.nanoTime());
            for (String sql = queue.poll(); sql != null; sql = queue.poll()) {
              answers.put(sql, session.run(sql));
            }
            return true;
          } finally {
            connected.forceTermination();
          }
        };
    try (ExecutorService threads = Executors.newFixedThreadPool(count)) {
      for (Future<Boolean> ended : threads.invokeAll(Collections.nCopies(count, client))) {
        ended.get();
      }
    }
    return new Done(work.size() / ((System.nanoTime() - start.get()) / 1e9), answers);
  }
}
