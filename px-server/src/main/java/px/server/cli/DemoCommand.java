package px.server.cli;

import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import px.server.cluster.ClusterOptions;
import px.server.cluster.LocalCluster;
import px.server.cluster.Overrides;
import px.server.cluster.Ports;
import px.server.cluster.PostgresPrograms;
import px.server.cluster.Programs;
import px.server.cluster.PxProcesses.Lifetime;
import px.server.config.Bundled;
import px.server.config.ConfigException;
import px.server.config.ServerUrl;

/** {@code px demo}. */
@Command(
    name = "demo",
    description = "Start a throwaway cluster, and time a few queries with PX off and on.")
final class DemoCommand implements Callable<Integer> {
  private static final int RUNS_ON_POSTGRES = 3;
  private static final int RUNS_AS_PX = 15;
  private static final List<Sample> SAMPLES =
      List.of(
          new Sample(
              "Revenue by region and category",
              """
              SELECT region, category, sum(quantity * price) AS revenue
              FROM sales JOIN stores ON stores.id = store_id JOIN products ON products.id = product_id
              GROUP BY region, category\
              """),
          new Sample(
              "Daily totals and averages",
              "SELECT day, count(*), sum(quantity * price), avg(price) FROM sales GROUP BY day"),
          new Sample(
              "Ten best-selling products",
              "SELECT product_id, sum(quantity * price) FROM sales GROUP BY 1 ORDER BY 2 DESC, 1"
                  + " LIMIT 10"),
          new Sample(
              "Large, cheap sales",
              "SELECT count(*), sum(price) FROM sales WHERE quantity > 6 AND price < 20"));

  private record Sample(String title, String sql) {}

  private record Timing(double millis, List<String> rows) {}

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(names = "--rows", paramLabel = "N", description = "Rows in the large table (3000000).")
  int rows = 3_000_000;

  @Option(names = "--pg-bin", paramLabel = "DIR", description = "PostgreSQL's programs.")
  Optional<Path> programs = Optional.empty();

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    if (rows < 1) {
      throw new ConfigException("--rows must be at least 1");
    }
    out().println("Starting a primary, two replicas, their workers and a coordinator...");
    LocalCluster cluster =
        LocalCluster.start(
            new ClusterOptions(
                Throwaway.folder("demo"),
                Optional.of(Ports.free()),
                Optional.empty(),
                programs.map(PostgresPrograms::in),
                new Overrides(Map.of("fsync", "off", "polar_px_max_replay_wait", "1min")),
                Lifetime.THIS_JVM));
    out().printf("Loading %,d sales...%n", rows);
    ServerUrl url = cluster.coordinatorUrl();
    Programs.run(
        "psql",
        psql(cluster, "-Xq", "-vON_ERROR_STOP=1", "-vrows=" + rows),
        Bundled.text("sql/demo.sql") + "CREATE EXTENSION polar_monitor;\n");
    try (Connection connection = url.connect(url.database(), Map.of("preferQueryMode", "simple"));
        Statement statement = connection.createStatement()) {
      out().println("Filling the column cache...");
      statement.execute("SELECT polar_px_prewarm()");
      showPlan(statement);
      showTimings(statement);
    }
    if (Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent()) {
      openPsql(cluster);
    }
    return 0;
  }

  private void showPlan(Statement statement) throws SQLException {
    String sql = SAMPLES.getFirst().sql();
    statement.execute("SET polar_enable_px = on");
    out().printf("%n=> SET polar_enable_px = on;%n=> EXPLAIN (COSTS OFF)%n%s;%n%n", sql);
    lines(statement, "EXPLAIN (COSTS OFF) " + sql).forEach(line -> out().println(" " + line));
  }

  private void showTimings(Statement statement) throws SQLException {
    out().printf("%n%-32s %12s %12s %9s%n", "Best time", "PX off", "PX on", "Speed-up");
    statement.execute("SET polar_px_optimizer_trace_fallback = on");
    for (Sample sample : SAMPLES) {
      statement.execute("SET polar_enable_px = off");
      Timing off = best(statement, sample.sql(), RUNS_ON_POSTGRES);
      statement.execute("SET polar_enable_px = on");
      Timing on = best(statement, sample.sql(), RUNS_AS_PX);
      if (statement.getWarnings() != null) {
        throw new ConfigException("PX did not run: " + statement.getWarnings().getMessage());
      }
      if (!on.rows().equals(off.rows())) {
        throw new IllegalStateException("PX and PostgreSQL disagree on: " + sample.sql());
      }
      out()
          .printf(
              "%-32s %9.1f ms %9.1f ms %8.1fx%n",
              sample.title(), off.millis(), on.millis(), off.millis() / on.millis());
    }
    out().printf("%nEach query gave the same rows both ways.%n");
  }

  private static Timing best(Statement statement, String sql, int runs) throws SQLException {
    long best = Long.MAX_VALUE;
    List<String> rows = List.of();
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      rows = lines(statement, sql);
      best = Math.min(best, System.nanoTime() - start);
    }
    return new Timing(best / 1e6, rows.stream().sorted().toList());
  }

  private static List<String> lines(Statement statement, String sql) throws SQLException {
    var lines = new ArrayList<String>();
    try (ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        var cells = new ArrayList<String>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          cells.add(result.getString(column));
        }
        lines.add(String.join("|", cells));
      }
    }
    return lines;
  }

  private void openPsql(LocalCluster cluster) throws IOException, InterruptedException {
    out().printf("%nHere is psql, with PX on. Try \\timing, \\d, and SET polar_enable_px = off.%n");
    out().println("The nodes and queries are at " + cluster.processes().pageUrl());
    out().printf("Leaving it with \\q removes the cluster.%n%n");
    Foreground.onSignal("INT", () -> {}); // Ctrl-C belongs to psql, which cancels its query.
    ProcessBuilder psql = psql(cluster).inheritIO();
    psql.environment().put("PGOPTIONS", "-c polar_enable_px=on");
    psql.start().waitFor();
  }

  private static ProcessBuilder psql(LocalCluster cluster, String... options) {
    var words = new ArrayList<>(List.of(cluster.programs().program("psql")));
    words.addAll(List.of(options));
    return Programs.connectedTo(cluster.coordinatorUrl(), new ProcessBuilder(words));
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }
}
