package px.server.route;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import px.server.testing.Sql;

/** A stored {@code 'now'} means the time of the client's transaction, which no replica knows. */
class ClockWordsTest {
  @Test
  void onlyThePrimaryReadsThem() throws Exception {
    try (var fixture = new Fixture("clock_words");
        Connection connection = fixture.jdbc()) {
      fixture.execute(
          """
          CREATE TABLE plain AS SELECT 'July 4 2024 12:00 America/New_York'::char(40) AS written;
          CREATE DOMAIN day AS date;
          CREATE TABLE moving (written varchar);
          INSERT INTO moving VALUES ('2024-07-04'), (' NOW')\
          """);
      Sql.execute(connection, "BEGIN; SET LOCAL TimeZone = 'UTC'");
      assertThat(Sql.rowsAsPx(connection, "SELECT written::timestamptz::text FROM plain"))
          .containsExactly("2024-07-04 16:00:00+00");
      assertThat(Sql.rowsAsPx(connection, "SELECT written::date::text FROM plain"))
          .containsExactly("2024-07-04");
      assertThat(Sql.rowsAsPx(connection, "SELECT ARRAY[written, NULL]::date[]::text FROM plain"))
          .containsExactly("{2024-07-04,NULL}");
      // Both get the offset that their zone has today.
      for (String time :
          List.of(
              "substr(written, 13, 5)::timetz",
              "timetz '12:00+00' AT TIME ZONE substr(written, 19)")) {
        assertThat(Sql.fallbackReason(connection, "SELECT " + time + " FROM plain")).isNotEmpty();
      }
      for (String condition :
          List.of(
              "written::timestamptz = now()",
              "written::date = current_date",
              "ARRAY[written]::timestamptz[] = ARRAY[now()]",
              "(ARRAY[written]::day[])[1] = current_date",
              "(('{' || written || '}')::day[])[1] = current_date",
              "lower(('[' || written || ',)')::tstzrange) = now()")) {
        fixture.expectPxRuns(0, () -> assertOneRow(connection, condition));
      }
    }
  }

  private static void assertOneRow(Connection connection, String condition) throws SQLException {
    assertThat(Sql.value(connection, "SELECT count(*) FROM moving WHERE " + condition))
        .isEqualTo("1");
  }
}
