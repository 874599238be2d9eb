package px.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import px.bench.client.JdbcClient;
import px.bench.client.Programs;
import px.bench.client.Target;

/**
 * {@code pgbench -S} on the primary, through PgBouncer in session mode, and through px with PX off
 * and on. The four take turns, so that a drift in the machine's speed touches them alike.
 */
record Relay(
    Target target, int clients, int seconds, int rounds, Progress progress, Report report) {
  private static final Pattern RATE = Pattern.compile("progress: [\\d.]+ s, ([\\d.]+) tps");
  private static final String SCALE = "5";

  /**
   * A new backend is slow until it has touched the shared buffers. Only PgBouncer's outlive a run,
   * so the start of every run is left out.
   */
  private static final int SETTLING_SECONDS = 2;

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
          "pgbench -S, %d clients, %d cores; transactions a second, medians of %d runs of %d s"
              .formatted(clients, Runtime.getRuntime().availableProcessors(), rounds, seconds));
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
    progress.show("warming up, " + mode);
    rate(ways.getLast(), mode);
    List<Samples> samples = ways.stream().map(_ -> new Samples()).toList();
    for (int round = 0; round < rounds; round++) {
      progress.show("measuring, " + mode, (double) round / rounds);
      for (int i = 0; i < ways.size(); i++) {
        samples.get(i).add(rate(ways.get(i), mode));
      }
    }
    return samples.stream().mapToDouble(Samples::median).toArray();
  }

  private double rate(Way way, String mode) throws SQLException, IOException, InterruptedException {
    try (JdbcClient px = target.px()) {
      px.execute(
          "ALTER DATABASE %s SET polar_enable_px = %s".formatted(target.database(), way.pxOn()));
    }
    String length = "-T" + (SETTLING_SECONDS + seconds);
    String output = pgbench(way.port(), "-nSP1", "-M" + mode, "-c" + clients, length);
    return RATE.matcher(output)
        .results()
        .skip(SETTLING_SECONDS)
        .mapToDouble(second -> Double.parseDouble(second.group(1)))
        .average()
        .orElseThrow(
            () -> new IOException("pgbench gave no rate for %s: %s".formatted(way.name(), output)));
  }

  private void createTables() throws SQLException, IOException, InterruptedException {
    try (JdbcClient primary = target.in("postgres").primary()) {
      if (primary.column("SELECT datname FROM pg_database").contains(target.database())) {
        return;
      }
      primary.execute("CREATE DATABASE " + target.database());
    }
    progress.show("loading pgbench's tables");
    pgbench(target.primaryPort(), "-iq", "-s" + SCALE);
  }

  private String pgbench(int port, String... options) throws IOException, InterruptedException {
    var words = new ArrayList<>(List.of(Programs.postgres("pgbench"), "-p" + port));
    words.addAll(List.of(options));
    words.add(target.database());
    return Programs.output(new ProcessBuilder(words).redirectErrorStream(true));
  }
}
