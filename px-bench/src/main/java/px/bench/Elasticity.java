package px.bench;

import static java.lang.Double.MAX_VALUE;
import static java.lang.Double.NaN;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;
import px.bench.LocalNodes.Pinned;
import px.bench.client.JdbcClient;

/** How soon work moves when nodes are loaded, added and removed, and how a crowd is served. */
final class Elasticity implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration SETTLE = Duration.ofSeconds(3);
  private static final Duration LOAD_TIME = Duration.ofSeconds(5);
  private static final Duration JOIN_PATIENCE = Duration.ofSeconds(30);

  /** A query that finished as PX. Times are the coordinator's, in milliseconds since 1970. */
  private record Ran(double start, double end, List<String> nodes) {}

  private final Run run;
  private final JdbcClient monitor;
  private final Set<Ran> seen = new HashSet<>();

  Elasticity(Run run) throws SQLException {
    this.run = run;
    run.warmUp();
    monitor = run.target().px();
    monitor.execute("RESET polar_enable_px; CREATE EXTENSION IF NOT EXISTS polar_monitor");
  }

  /** Under {@code auto}, another process takes a node's core for a while. */
  void shift(Pinned node, int clients) throws SQLException, IOException, InterruptedException {
    run.report().table("round", "left after ms", "back after ms");
    try (var traffic = new Traffic(run, clients, "auto")) {
      for (int round = 1; round <= run.runs(); round++) {
        // Workers report at fixed times, so start at any point between two reports.
        watch(SETTLE.plusMillis(ThreadLocalRandom.current().nextInt(1000)), _ -> false);
        double loaded = System.currentTimeMillis();
        Process load = node.load();
        watch(LOAD_TIME, _ -> false);
        load.destroy();
        double freed = System.currentTimeMillis();
        watch(LOAD_TIME, ran -> ran.start() > freed && ran.nodes().contains(node.name()));
        double last = on(node.name(), loaded - 1000, freed).mapToDouble(Ran::end).max().orElse(NaN);
        double first = on(node.name(), freed, MAX_VALUE).mapToDouble(Ran::start).min().orElse(NaN);
        run.report().row(round, last - loaded, first - freed);
      }
      summarize(traffic);
    }
  }

  /** Under {@code auto}, more clients than the nodes have workers. */
  void crowd(int clients, Duration time) throws SQLException, InterruptedException {
    var traffic = new Traffic(run, clients, "auto");
    try (traffic) {
      run.progress().show(clients + " clients");
      Thread.sleep(time);
    }
    Samples counts = new Samples();
    Samples longest = new Samples();
    for (Samples client : traffic.millis()) {
      counts.add(client.count());
      longest.add(client.percentile(100));
    }
    run.report().table("for each client", "least", "median", "most");
    run.report().row("queries", counts.percentile(0), counts.median(), counts.percentile(100));
    run.report()
        .row("longest ms", longest.percentile(0), longest.median(), longest.percentile(100));
    summarize(traffic);
  }

  /** A replica is added, and then removed, while the clients run under that policy. */
  void membership(LocalNodes cluster, int clients, String policy)
      throws SQLException, IOException, InterruptedException, ExecutionException {
    run.report().table("node", "first query starts ms", "ends ms");
    try (var traffic = new Traffic(run, clients, policy)) {
      for (int round = 0; round < run.runs(); round++) {
        String name = add(cluster);
        watch(SETTLE, _ -> false);
        run.progress().show("removing " + name);
        cluster.removeReplica(name);
        watch(SETTLE, _ -> false);
      }
      summarize(traffic);
    }
  }

  /** Times count from the last look that did not find the node ready. */
  private String add(LocalNodes cluster)
      throws SQLException, InterruptedException, ExecutionException {
    run.progress().show("adding a replica");
    List<String> before = readyNodes();
    var adding = new FutureTask<>(cluster::addReplica);
    Thread.startVirtualThread(adding);
    double notYet = System.currentTimeMillis();
    List<String> added = List.of();
    while (added.isEmpty()) {
      Thread.sleep(POLL);
      if (adding.isDone()) {
        adding.get();
      }
      double now = System.currentTimeMillis();
      added = readyNodes().stream().filter(node -> !before.contains(node)).toList();
      notYet = added.isEmpty() ? now : notYet;
    }
    String name = added.getFirst();
    double joinedAfter = notYet;
    watch(JOIN_PATIENCE, ran -> ran.start() > joinedAfter && ran.nodes().contains(name));
    run.report()
        .row(
            name,
            on(name, notYet, MAX_VALUE).mapToDouble(Ran::start).min().orElse(NaN) - notYet,
            on(name, notYet, MAX_VALUE).mapToDouble(Ran::end).min().orElse(NaN) - notYet);
    adding.get();
    return name;
  }

  private List<String> readyNodes() throws SQLException {
    return monitor.column("SELECT name FROM polar_cluster_info WHERE state = 'Ready'");
  }

  /** The queries that started on the node between those times. */
  private Stream<Ran> on(String node, double from, double to) {
    return seen.stream()
        .filter(ran -> ran.start() > from && ran.start() < to && ran.nodes().contains(node));
  }

  /** Collects the queries that finish, for so long or until one is the awaited. */
  private void watch(Duration time, Predicate<Ran> awaited)
      throws SQLException, InterruptedException {
    String finished =
        "SELECT extract(epoch FROM started_at) * 1000, duration_ms, nodes FROM polar_px_queries"
            + " WHERE state = 'finished' AND nodes IS NOT NULL";
    long deadline = System.nanoTime() + time.toNanos();
    while (System.nanoTime() < deadline && seen.stream().noneMatch(awaited)) {
      Thread.sleep(POLL);
      for (List<String> row : monitor.run(finished).rows()) {
        double start = Double.parseDouble(row.get(0));
        double end = start + Double.parseDouble(row.get(1));
        seen.add(new Ran(start, end, List.of(row.get(2).split(", *", -1))));
      }
    }
  }

  private void summarize(Traffic traffic) {
    run.report().table("clients", "queries", "on the primary", "errors");
    run.report()
        .row(traffic.millis().size(), traffic.answered(), traffic.onPrimary(), traffic.errors());
  }

  @Override
  public void close() throws SQLException {
    monitor.close();
  }
}
