package px.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import px.bench.client.JdbcClient;
import px.bench.client.Programs;
import px.bench.client.Target;

/** The coordinator's memory while a slow reader takes a huge result, and with idle connections. */
record FlatMemory(Target target, long coordinator, Progress progress, Report report) {
  private static final Pattern RESIDENT = Pattern.compile("VmRSS:\\s+(\\d+) kB");
  private static final Pattern LIVE = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");
  private static final int ROW_BYTES = 1000;
  private static final int SIDE = 1000;
  private static final int STOPS = 4;

  /** Long enough that a coordinator without back-pressure would gather hundreds of megabytes. */
  private static final Duration STOP = Duration.ofMillis(1500);

  void measure(int gigabytes, int connections)
      throws SQLException, IOException, InterruptedException {
    report.table("coordinator", "live heap MB", "resident MB");
    try (JdbcClient px = target.px()) {
      px.execute(
          "DROP TABLE IF EXISTS flat_memory; CREATE TABLE flat_memory AS SELECT n, lpad(n::text, %d, 'x') AS padding FROM generate_series(1, %d) n; ANALYZE flat_memory"
              .formatted(ROW_BYTES, SIDE));
      String rows =
          "SELECT a.padding FROM flat_memory a, flat_memory b, flat_memory c WHERE c.n <= "
              + gigabytes;
      String plan = px.column("/*+ PX() */ EXPLAIN " + rows).toString();
      if (!plan.contains("PX Optimizer")) {
        throw new IllegalArgumentException("the query does not run as PX: " + plan);
      }
      sample("at rest");
      readSlowly(px, "relayed", "/*+ NoPX() */ COPY (%s) TO STDOUT".formatted(rows), gigabytes);
      readSlowly(px, "as PX", "/*+ PX() */ COPY (%s) TO STDOUT".formatted(rows), gigabytes);
      px.execute("DROP TABLE flat_memory");
    }
    idle(connections);
  }

  private void readSlowly(JdbcClient px, String route, String copy, int gigabytes)
      throws SQLException, IOException, InterruptedException {
    long total = (long) gigabytes * SIDE * SIDE;
    CopyOut rows = px.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(copy);
    long read = 0;
    while (rows.readFromCopy() != null) {
      if (read++ % (total / STOPS) == total / STOPS / 2) {
        progress.show("reading, " + route, (double) read / total);
        Thread.sleep(STOP);
        sample("%s, %.1f GB".formatted(route, read * ROW_BYTES / 1e9));
      }
    }
    report.check(route, read == total ? Optional.empty() : Optional.of(read + " rows"));
  }

  private void idle(int count) throws SQLException, IOException, InterruptedException {
    List<JdbcClient> clients = new ArrayList<>();
    try {
      sample("no connections");
      while (clients.size() < count) {
        progress.show("connecting", (double) clients.size() / count);
        clients.add(target.px());
      }
      sample(count + " idle");
    } finally {
      for (JdbcClient client : clients) {
        client.close();
      }
    }
  }

  /**
   * The histogram collects garbage first. Resident memory includes the buffers outside the heap.
   */
  private void sample(String when) throws IOException, InterruptedException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    ProcessBuilder histogram =
        new ProcessBuilder(jcmd, "" + coordinator, "GC.class_histogram").redirectErrorStream(true);
    double live = number(LIVE, Programs.output(histogram));
    double resident =
        number(RESIDENT, Files.readString(Path.of("/proc/" + coordinator + "/status")));
    report.row(when, live / (1 << 20), resident / (1 << 10));
  }

  private static double number(Pattern pattern, String text) throws IOException {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.find()) {
      throw new IOException("could not measure the coordinator: " + text);
    }
    return Double.parseDouble(matcher.group(1));
  }
}
