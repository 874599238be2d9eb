package px.bench;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import px.bench.client.Answer;
import px.bench.client.JdbcClient;

/** Millions of rows to a JDBC client that fetches them in portions, in text and in binary. */
final class BigResult {
  /** About five million rows at scale 1. */
  private static final String SQL =
      """
      SELECT l_orderkey, l_partkey, l_quantity, l_extendedprice, l_shipdate, l_shipmode, l_comment
      FROM lineitem WHERE l_shipdate < DATE '1997-08-01'\
      """;

  /**
   * The checksum is over each value's bytes on the wire, and does not depend on the rows' order.
   */
  private record Received(long rows, long checksum, double seconds, boolean fellBack) {}

  private BigResult() {}

  static void measure(Run run) throws SQLException {
    run.report().table("format", "rows", "px rows/s", "PostgreSQL rows/s", "x PostgreSQL", "route");
    for (String format : List.of("text", "binary")) {
      Map<String, String> driver = Map.of("prepareThreshold", format.equals("binary") ? "-1" : "0");
      try (JdbcClient px = run.target().px(driver);
          JdbcClient postgres = run.target().postgres(true, driver)) {
        px.execute("SELECT polar_px_prewarm('lineitem')");
        Samples own = new Samples();
        Samples theirs = new Samples();
        Received got = receive(px);
        for (int i = 0; i < run.runs(); i++) {
          run.progress().show("receiving " + format, (double) i / run.runs());
          got = receive(px);
          Received expected = receive(postgres);
          own.add(got.rows() / got.seconds());
          theirs.add(expected.rows() / expected.seconds());
          boolean same = got.rows() == expected.rows() && got.checksum() == expected.checksum();
          run.report()
              .check(
                  format,
                  same ? Optional.empty() : Optional.of(got + ", and PostgreSQL has " + expected));
        }
        String route =
            got.fellBack()
                ? "primary"
                : Run.route(px, SQL, new Answer(List.of(), Set.of(), 0, List.of()));
        run.report()
            .row(
                format,
                got.rows(),
                own.median(),
                theirs.median(),
                own.median() / theirs.median(),
                route);
      }
    }
  }

  private static Received receive(JdbcClient client) throws SQLException {
    client.connection().setAutoCommit(false);
    try (PreparedStatement statement = client.connection().prepareStatement(SQL)) {
      statement.setFetchSize(50_000);
      long start = System.nanoTime();
      long rows = 0;
      long checksum = 0;
      try (ResultSet result = statement.executeQuery()) {
        int width = result.getMetaData().getColumnCount();
        for (; result.next(); rows++) {
          long row = 0;
          for (int i = 1; i <= width; i++) {
            row = row * 1_000_003 + Arrays.hashCode(result.getBytes(i));
          }
          checksum += row * row + row;
        }
      }
      return new Received(
          rows, checksum, (System.nanoTime() - start) / 1e9, statement.getWarnings() != null);
    } finally {
      client.connection().setAutoCommit(true);
    }
  }
}
