package px.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import px.bench.Workload.Query;
import px.bench.client.Client;
import px.bench.client.JdbcClient;
import px.bench.client.Target;
import px.bench.tpch.TpchData;

/** The command behind {@code scripts/bench}. */
@Command(
    name = "scripts/bench",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    description = "Time px beside PostgreSQL and DuckDB. Exits with 1 if an answer is wrong.",
    footer = {
      "",
      "The script itself takes:",
      "  --dir D         the cluster's folder, kept for later runs (/var/tmp/px-bench-UID)",
      "  --port P        the first of its 20 ports (5633)",
      "  --pg-bin DIR    PostgreSQL's programs (version 18)",
      "  --set N=V       a setting, as for px cluster start",
      "  --keep          leave the cluster running"
    })
public final class Bench {
  private final Progress progress = new Progress();
  private final Report report = new Report(progress);

  /** The options of every benchmark. */
  static final class Common {
    @Option(names = "--scale", description = "The TPC-H scale factor, from 0.01 (1).")
    double scale = 1;

    @Option(
        names = "--queries",
        split = ",",
        paramLabel = "N",
        description = "Which queries, such as 1,6 (all).")
    List<Integer> queries = new ArrayList<>();

    @Option(names = "--runs", description = "Timed variants of each query (3).")
    int runs = 3;

    @Option(names = "--warmups", description = "Untimed variants that px runs first (5).")
    int warmups = 5;

    @Option(names = "--seed", description = "Chooses the queries' constants (at random).")
    int seed = ThreadLocalRandom.current().nextInt(1, 1_000_000);

    @Option(names = "--primary-port", description = "The primary's port (PGPORT + 1).")
    int primaryPort;

    Target target(String database) {
      return Target.fromEnvironment(
          database, primaryPort == 0 ? OptionalInt.empty() : OptionalInt.of(primaryPort));
    }
  }

  /** The options of the side-by-side benchmarks. */
  static final class Peers {
    @Option(names = "--load-only", description = "Stop once the data is loaded.")
    boolean loadOnly;

    @Option(names = "--px-only", description = "Time px alone, with no check of its answers.")
    boolean pxOnly;

    @Option(names = "--no-duckdb", description = "Leave DuckDB out.")
    boolean noDuckDb;

    @Option(names = "--psql", description = "Reach px through psql, not JDBC.")
    boolean psql;
  }

  private Bench() {}

  public static void main(String[] arguments) {
    CommandLine command = new CommandLine(new Bench());
    command.setExecutionExceptionHandler((e, _, _) -> {
      System.err.println(
          "bench: "
              + (e instanceof SQLException || e instanceof IllegalArgumentException
                  ? e.getMessage()
                  : e));
      return 2;
    });
    System.exit(command.execute(arguments));
  }

  @Command(description = "The 22 TPC-H queries on a warm cache.")
  int tpch(@Mixin Common common, @Mixin Peers peers) throws Exception {
    return sideBySide(prepare(common), peers, !peers.noDuckDb);
  }

  @Command(description = "The shop workload on a warm cache, or any folder laid out like it.")
  int shop(
      @Mixin Common common,
      @Mixin Peers peers,
      @Option(
              names = "--folder",
              defaultValue = "${sys:px.root:-.}/sql/workloads/shop",
              description = "Holds schema.sql and queries/.")
          Path folder)
      throws Exception {
    return sideBySide(prepare(common, new Workload.Folder(folder)), peers, false);
  }

  @Command(description = "TPC-H, or another workload, with nothing in the cache and filling on.")
  int cold(
      @Mixin Common common,
      @Mixin LocalNodes cluster,
      @Option(names = "--folder", description = "Holds schema.sql and queries/, in place of TPC-H.")
          @Nullable Path folder)
      throws Exception {
    ColdCache.measure(
        folder == null ? prepare(common) : prepare(common, new Workload.Folder(folder)),
        cluster.replicas());
    return report.finish();
  }

  @Command(description = "TPC-H while updates hit random rows of lineitem and orders.")
  int updates(
      @Mixin Common common,
      @Option(names = "--rate", defaultValue = "500", description = "Updates a second (500).")
          int rate)
      throws Exception {
    UnderUpdates.measure(prepare(common), rate);
    return report.finish();
  }

  @Command(description = "TPC-H queries a second, from several clients.")
  int concurrency(
      @Mixin Common common,
      @Option(names = "--clients", defaultValue = "8", description = "How many (8).") int clients)
      throws Exception {
    Throughput.measure(prepare(common), clients);
    return report.finish();
  }

  @Command(description = "A trivial query, LIMIT 10, a key lookup and an indexed range.")
  int latency(@Mixin Common common) throws Exception {
    Latency.measure(prepare(common));
    return report.finish();
  }

  @Command(description = "Five million rows to the client, in text and in binary.")
  int results(@Mixin Common common) throws Exception {
    BigResult.measure(prepare(common));
    return report.finish();
  }

  @Command(description = "Parameters through JDBC, against literals through psql.")
  int parameters(@Mixin Common common) throws Exception {
    Parameters.measure(prepare(common));
    return report.finish();
  }

  @Command(description = "The time to fill the cache, and its size.")
  int cache(@Mixin Common common) throws Exception {
    CacheFill.measure(prepare(common));
    return report.finish();
  }

  @Command(description = "Long queries on two nodes against one, each pinned to a core.")
  int scaling(
      @Mixin Common common,
      @Mixin LocalNodes cluster,
      @Option(names = "--cache-off", description = "Read from the replicas.") boolean cacheOff,
      @Option(names = "--tpch", description = "TPC-H's queries, which are long only then.")
          boolean tpch,
      @Option(names = "--straggler", description = "Another process shares the second core.")
          boolean straggler)
      throws Exception {
    Run run = prepare(common);
    if (!tpch) {
      run = run.with(chosen(common, Scaling.LONG_WHEN_WARM));
    }
    new Scaling(run, cluster.pin(), straggler).measure(!cacheOff);
    return report.finish();
  }

  @Command(description = "Under auto: how soon work leaves a pinned node that is loaded.")
  int shift(
      @Mixin Common common,
      @Mixin LocalNodes cluster,
      @Option(names = "--clients", defaultValue = "1", description = "How many (1).") int clients)
      throws Exception {
    LocalNodes.Pinned loaded = cluster.pin().getLast();
    try (var elasticity = new Elasticity(prepare(common))) {
      elasticity.shift(loaded, clients);
    }
    return report.finish();
  }

  @Command(description = "Under auto: errors, and each client's share, with many clients.")
  int crowd(
      @Mixin Common common,
      @Option(names = "--clients", defaultValue = "50", description = "How many (50).") int clients,
      @Option(names = "--seconds", defaultValue = "20", description = "How long (20).") int seconds)
      throws Exception {
    try (var elasticity = new Elasticity(prepare(common))) {
      elasticity.crowd(clients, Duration.ofSeconds(seconds));
    }
    return report.finish();
  }

  @Command(description = "A replica is added and removed under load.")
  int membership(
      @Mixin Common common,
      @Mixin LocalNodes cluster,
      @Option(names = "--clients", defaultValue = "2", description = "How many (2).") int clients,
      @Option(names = "--policy", defaultValue = "multi_nodes", description = "Or auto.")
          String policy)
      throws Exception {
    try (var elasticity = new Elasticity(prepare(common))) {
      elasticity.membership(cluster, clients, policy);
    }
    return report.finish();
  }

  @Command(description = "pgbench -S through px, beside PgBouncer and the primary itself.")
  int relay(
      @Option(names = "--clients", defaultValue = "8", description = "How many (8).") int clients,
      @Option(names = "--seconds", defaultValue = "10", description = "Of each way (10).")
          int seconds,
      @Option(
              names = "--modes",
              split = ",",
              defaultValue = "simple,prepared",
              description = "pgbench's query modes (simple,prepared).")
          List<String> modes)
      throws Exception {
    Target target = Target.fromEnvironment("pgbench", OptionalInt.empty());
    new Relay(target, clients, seconds, progress, report).measure(modes);
    return report.finish();
  }

  @Command(description = "The coordinator's memory under a huge result, and with idle connections.")
  int memory(
      @Option(names = "--gigabytes", defaultValue = "5", description = "The result's size (5).")
          int gigabytes,
      @Option(names = "--connections", defaultValue = "1000", description = "Idle ones (1000).")
          int connections,
      @Option(
              names = "--pid",
              defaultValue = "${env:PX_COORDINATOR_PID}",
              description = "The coordinator's process (the cluster's).")
          long pid)
      throws Exception {
    Target target = Target.fromEnvironment("postgres", OptionalInt.empty());
    new FlatMemory(target, pid, progress, report).measure(gigabytes, connections);
    return report.finish();
  }

  @Command(description = "Only load TPC-H, into the database that the PG* variables name.")
  void load(
      @Option(names = "--scale", defaultValue = "1", description = "From 0.01 (1).") double scale)
      throws SQLException {
    Target named =
        Target.fromEnvironment(
            System.getenv().getOrDefault("PGDATABASE", "postgres"), OptionalInt.empty());
    try (JdbcClient server =
        new Target(named.database(), named.pxPort(), named.pxPort()).primary()) {
      TpchData.load(server.connection(), scale, progress::show);
    }
    progress.clear();
  }

  @Command(description = "Only print the TPC-H queries, with the validation constants.")
  void queries(@Mixin Common common) {
    chosen(common, new Workload.Tpch(common.scale).queries())
        .forEach(query -> report.line("-- %s\n%s;\n".formatted(query.name(), query.sql(0))));
  }

  private int sideBySide(Run run, Peers peers, boolean withDuckDb)
      throws SQLException, IOException {
    if (!peers.loadOnly) {
      try (Client duck =
              withDuckDb && !peers.pxOnly ? DuckDb.copyOf(run.target(), progress) : null;
          Client px = peers.psql ? run.target().pxThroughPsql() : run.target().px()) {
        run.warmUp();
        new SideBySide(run, px, !peers.pxOnly, duck).measure();
      }
    }
    return report.finish();
  }

  private Run prepare(Common common) throws SQLException, IOException, InterruptedException {
    return prepare(common, new Workload.Tpch(common.scale));
  }

  private Run prepare(Common common, Workload workload)
      throws SQLException, IOException, InterruptedException {
    if (common.runs < 1 || common.seed < 0) {
      throw new IllegalArgumentException("--runs must be at least 1, and --seed at least 0");
    }
    List<Query> queries = chosen(common, workload.queries());
    Target target = common.target(workload.database());
    workload.ensureLoaded(target, progress);
    try (JdbcClient primary = target.primary()) {
      report.line(
          "%s on PostgreSQL %s, %d cores; medians of %d runs, seed %d"
              .formatted(
                  workload.database(),
                  primary.value("SHOW server_version"),
                  Runtime.getRuntime().availableProcessors(),
                  common.runs,
                  common.seed));
    }
    return new Run(target, queries, common.runs, common.warmups, common.seed, progress, report);
  }

  private static List<Query> chosen(Common common, List<Query> all) {
    if (common.queries.stream().anyMatch(number -> number < 1 || number > all.size())) {
      throw new IllegalArgumentException("the queries are numbered from 1 to " + all.size());
    }
    return common.queries.isEmpty()
        ? all
        : common.queries.stream().map(number -> all.get(number - 1)).toList();
  }
}
