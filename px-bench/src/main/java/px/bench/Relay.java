package px.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import px.bench.client.JdbcClient;
import px.bench.client.Programs;
import px.bench.client.Target;

/**
 * {@code pgbench -S} on the primary, through PgBouncer in session mode, and through px with PX off
 * and on. The four take {@link Turns}.
 */
record Relay(Target target, int clients, int seconds, Progress progress, Report report) {
  private static final Pattern RATE = Pattern.compile("progress: [\\d.]+ s, ([\\d.]+) tps");
  private static final String SCALE = "5";

  /** Whole rounds of turns, for each rate that pgbench reports. */
  private static final int PERIOD_SECONDS = 4;

  /** Left out: px's compilers are at work, and new backends have yet to touch the buffers. */
  private static final int SETTLING_PERIODS = 5;

  private record Way(String name, int port, boolean pxOn) {}

  void measure(List<String> modes) throws SQLException, IOException, InterruptedException {
    createTables();
    try (PgBouncer bouncer = PgBouncer.start(target)) {
      List<Way> ways =
          List.of(
              new Way("direct", target.primaryPort(), false),
              new Way("PgBouncer", bouncer.port(), false),
              new Way("px", target.pxPort(), false),
              new Way("px, PX on", target.pxPort(), true));
      report.line(
          "pgbench -S, %d clients, %d cores; transactions a second, over %d s of turns each"
              .formatted(clients, Runtime.getRuntime().availableProcessors(), seconds));
      report.table(
          "mode", "direct", "PgBouncer", "px", "px, PX on", "px / PgBouncer", "PX on / PgBouncer");
      for (String mode : modes) {
        double[] rates = rates(ways, mode);
        report.row(
            mode, rates[0], rates[1], rates[2], rates[3], rates[2] / rates[1], rates[3] / rates[1]);
      }
    }
  }

  private double[] rates(List<Way> ways, String mode)
      throws SQLException, IOException, InterruptedException {
    progress.show("measuring, " + mode);
    int periods = Math.ceilDiv(seconds * ways.size(), PERIOD_SECONDS);
    int length = (SETTLING_PERIODS + periods + 1) * PERIOD_SECONDS;
    List<Process> runs = new ArrayList<>();
    try {
      for (Way way : ways) {
        runs.add(start(way, "-M" + mode, "-T" + length));
      }
      Turns.take(runs, Duration.ofSeconds(length));
      double[] rates = new double[ways.size()];
      for (int i = 0; i < rates.length; i++) {
        rates[i] = ways.size() * meanRate(Programs.output(runs.get(i), "pgbench"), periods);
      }
      return rates;
    } finally {
      runs.forEach(Process::destroyForcibly);
    }
  }

  /** Returns once its clients have logged in, which is when they take the database's setting. */
  private Process start(Way way, String mode, String length)
      throws SQLException, IOException, InterruptedException {
    try (JdbcClient px = target.px()) {
      px.execute(
          "ALTER DATABASE %s SET polar_enable_px = %s".formatted(target.database(), way.pxOn()));
      ProcessBuilder pgbench =
          pgbench(way.port(), "-nSP" + PERIOD_SECONDS, mode, "-c" + clients, length);
      pgbench.environment().put("PGAPPNAME", way.name());
      Process run = pgbench.start();
      String busy =
          "SELECT count(*) FROM pg_stat_activity WHERE application_name = '%s' AND query LIKE 'SELECT abalance%%'"
              .formatted(way.name());
      while (run.isAlive() && Integer.parseInt(px.value(busy)) < clients) {
        Thread.sleep(20);
      }
      return run;
    }
  }

  private static double meanRate(String output, int periods) throws IOException {
    return RATE.matcher(output)
        .results()
        .skip(SETTLING_PERIODS)
        .limit(periods)
        .mapToDouble(period -> Double.parseDouble(period.group(1)))
        .average()
        .orElseThrow(() -> new IOException("pgbench gave no rate: " + output));
  }

  private void createTables() throws SQLException, IOException, InterruptedException {
    try (JdbcClient primary = target.in("postgres").primary()) {
      if (primary.column("SELECT datname FROM pg_database").contains(target.database())) {
        return;
      }
      primary.execute("CREATE DATABASE " + target.database());
    }
    progress.show("loading pgbench's tables");
    Programs.output(pgbench(target.primaryPort(), "-iq", "-s" + SCALE));
  }

  private ProcessBuilder pgbench(int port, String... options) {
    var words = new ArrayList<>(List.of(Programs.postgres("pgbench"), "-p" + port));
    words.addAll(List.of(options));
    words.add(target.database());
    return new ProcessBuilder(words).redirectErrorStream(true);
  }
}
