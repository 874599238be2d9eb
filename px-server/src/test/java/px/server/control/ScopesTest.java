package px.server.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import px.server.config.ServerUrl;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/**
 * Gives one of px's settings and one of PostgreSQL's the same statements, in every combination of
 * scopes, and expects the same value of both after each: in SHOW, in current_setting and in the
 * plan.
 */
class ScopesTest {
  private static final TestCluster CLUSTER = TestCluster.shared();
  private static final String OURS = "polar_px_dop_per_node";
  private static final String THEIRS = "default_statistics_target";
  private static final Map<String, String> OURS_BY_THEIR_DEFAULT = Map.of("100", "3");

  private static final List<String> STORED =
      List.of(
          "ALTER SYSTEM",
          "ALTER DATABASE scopes",
          "ALTER ROLE scopes",
          "ALTER ROLE scopes IN DATABASE scopes");
  private static final List<String> IN_SESSION =
      List.of(
          "SET %s = 21",
          "SET SESSION %s TO '22'",
          "SET LOCAL %s = 23",
          "SELECT set_config('%s', '24', false)",
          "SELECT set_config('%s', '25', true)",
          "SELECT set_config('%s', NULL, false)",
          "SET %s = 'many'",
          "SET %s TO DEFAULT",
          "SET %s FROM CURRENT",
          "RESET %s",
          "RESET ALL; SET polar_enable_px = on",
          "DISCARD ALL",
          "BEGIN",
          "BEGIN",
          "SAVEPOINT s",
          "ROLLBACK TO s",
          "COMMIT",
          "ROLLBACK");

  @BeforeAll
  static void createRoleAndTable() {
    CLUSTER.newDatabase(
        "scopes",
        """
        DROP ROLE IF EXISTS scopes;
        CREATE ROLE scopes LOGIN PASSWORD 'scopes';
        CREATE TABLE t (id int);
        GRANT SELECT ON t TO PUBLIC;
        """);
  }

  @AfterAll
  static void leaveTheSystemAsItWas() throws SQLException {
    store(0);
  }

  @Test
  void everyScopeAgainstEveryOther() throws SQLException {
    var random = new Random(1);
    for (int scopes = 0; scopes < 1 << STORED.size(); scopes++) {
      store(scopes);
      for (String options : List.of("", "-c %s=15 --%s=15".formatted(OURS, THEIRS))) {
        ServerUrl url = CLUSTER.px("scopes").as("scopes", Optional.of("scopes"));
        var properties = Map.of("options", "-c polar_enable_px=on " + options);
        try (Connection session = TestCluster.connect(url, properties)) {
          walk(session, random, "stored scopes " + Integer.toBinaryString(scopes) + " " + options);
        }
      }
    }
  }

  /** Sets both settings in the scopes whose bits are set, and resets them in the others. */
  private static void store(int scopes) throws SQLException {
    try (Connection admin = CLUSTER.connect("scopes")) {
      for (int i = 0; i < STORED.size(); i++) {
        String change = (scopes >> i & 1) == 1 ? " SET %s = " + (11 + i) : " RESET %s";
        Sql.execute(admin, STORED.get(i) + change.formatted(OURS));
        Sql.execute(admin, STORED.get(i) + change.formatted(THEIRS));
      }
      Sql.execute(admin, "SELECT pg_reload_conf()");
    }
    String wanted = scopes % 2 == 1 ? "11" : "100";
    try (Connection primary = CLUSTER.connectPrimary("postgres")) {
      Await.until("the reload", () -> Sql.value(primary, "SHOW " + THEIRS).equals(wanted));
    }
  }

  private static void walk(Connection session, Random random, String start) throws SQLException {
    var history = new ArrayList<>(List.of(start));
    for (int step = 0; step < 15; step++) {
      String theirs = outcome(session, "SHOW " + THEIRS);
      String expected = OURS_BY_THEIR_DEFAULT.getOrDefault(theirs, theirs);
      assertThat(outcome(session, "SHOW " + OURS)).as("%s", history).isEqualTo(expected);
      assertThat(outcome(session, "SELECT current_setting('" + OURS + "')"))
          .as("%s", history)
          .isEqualTo(expected);
      if (expected.matches("[0-9]{1,2}")) {
        assertThat(Sql.plan(session, "SELECT * FROM t"))
            .as("%s", history)
            .contains("PX Coordinator " + 2 * Integer.parseInt(expected) + ":1");
      }
      String statement = IN_SESSION.get(random.nextInt(IN_SESSION.size()));
      history.add(statement);
      outcome(session, statement.formatted(OURS));
      if (statement.contains("%s")) {
        outcome(session, statement.formatted(THEIRS));
      }
    }
  }

  private static String outcome(Connection session, String sql) {
    try (var statement = session.createStatement()) {
      return statement.execute(sql) ? Sql.lines(statement.getResultSet()).getFirst() : "";
    } catch (SQLException e) {
      return "error " + e.getSQLState();
    }
  }
}
