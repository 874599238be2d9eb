package px.server.rehearsal;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.ServerAddress;
import px.parser.lex.Splitter;
import px.plan.SlicedPlan;
import px.server.config.Bundled;

/**
 * Plans and runs made-up queries for a few seconds after a process starts, whenever it has no real
 * ones. Until the JIT compilers have seen it run, the engine is ten times slower.
 */
public final class Rehearsal implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);

  /** How long after a real query the next is no longer expected at once. */
  private static final Duration LULL = Duration.ofMillis(500);

  private static final Duration POLL = Duration.ofMillis(50);

  /** What a process needs to be quick at. */
  public enum Part {
    COORDINATOR(30, 3_000),
    WORKER(8, Integer.MAX_VALUE);

    final int rounds;
    final int mostRows;

    Part(int rounds, int mostRows) {
      this.rounds = rounds;
      this.mostRows = mostRows;
    }
  }

  private final Part part;
  private final ServerAddress server;
  private final BooleanSupplier busy;
  private final AtomicBoolean started = new AtomicBoolean();
  private final Thread thread =
      Thread.ofPlatform().name("px-rehearsal").daemon().unstarted(this::run);

  /** The server gets a few queries of its catalog, and none of any table. */
  public Rehearsal(Part part, ServerAddress server, BooleanSupplier busy) {
    this.part = part;
    this.server = server;
    this.busy = busy;
  }

  /** Only the first call counts, and none in a JVM that lacks the optimizing compiler. */
  public void start() {
    if (started.compareAndSet(false, true)) {
      thread.start();
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  static List<String> queries() {
    String script = Bundled.text("rehearsal.sql");
    return Splitter.split(script, true).stream().map(span -> span.of(script)).toList();
  }

  private void run() {
    var jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    if (!jvm.getVMOption("TieredStopAtLevel").getValue().equals("4")) {
      return;
    }
    try (var pools = new ConnectionPools(server, 1)) {
      awaitLull();
      var stage = new Stage(pools, part.mostRows);
      List<String> queries = queries();
      Map<String, SlicedPlan> plans = new HashMap<>();
      for (int round = 0; round < part.rounds; round++) {
        for (String sql : queries) {
          if (busy.getAsBoolean() || Thread.currentThread().isInterrupted()) {
            awaitLull();
          }
          var _ =
              stage.perform(
                  part == Part.WORKER ? plans.computeIfAbsent(sql, stage::plan) : stage.plan(sql));
          pools.retireAll();
        }
      }
      LOG.info("warmed up");
    } catch (InterruptedException _) {
      LOG.debug("stopped before warming up");
    } catch (RuntimeException e) {
      LOG.warn("could not warm up, so the first queries will be slower: {}", e.toString());
    }
  }

  private void awaitLull() throws InterruptedException {
    for (Duration idle = Duration.ZERO; idle.compareTo(LULL) < 0; ) {
      Thread.sleep(POLL);
      idle = busy.getAsBoolean() ? Duration.ZERO : idle.plus(POLL);
    }
  }
}
