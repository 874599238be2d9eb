package px.server.route;

import static org.assertj.core.api.Assertions.assertThat;

import com.impossibl.postgres.jdbc.PGDriver;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import px.server.config.ServerUrl;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.TestCluster.Ended;
import px.server.testing.Unchecked;

/** Real clients do the same work on the primary and through px, and must see the same. */
class ClientsTest {
  private static final Path SCRIPTS =
      TestCluster.ROOT.resolve("px-server/src/test/resources/clients");

  @TempDir static Path folder;
  private static Fixture fixture;

  @BeforeAll
  static void createDatabase() throws SQLException {
    fixture = new Fixture("door_clients");
  }

  @AfterAll
  static void disconnect() throws SQLException {
    fixture.close();
  }

  @Test
  void psql() throws Exception {
    String script =
        """
        \\dt
        \\d+ t
        SELECT grp, avg(price) FROM t GROUP BY 1 ORDER BY 1;
        \\copy (SELECT * FROM t WHERE grp = 2 ORDER BY ratio) TO '%1$s' CSV HEADER
        CREATE TEMP TABLE back (LIKE t);
        \\copy back FROM '%1$s' CSV HEADER
        SELECT count(*), md5(string_agg(back::text, '' ORDER BY id)) FROM back;
        SELECT count(*) FROM t \\; SELECT sum(grp) FROM t;
        """
            .formatted(folder.resolve("rows.csv"));
    same(4, url -> fixture.cluster.psql(url, script, "-vON_ERROR_STOP=1"));
  }

  @ParameterizedTest
  @CsvSource({"psycopg_client.py, 9", "asyncpg_client.py, 5", "node_client.js, 5"})
  void driver(String script, int pxRuns) throws Exception {
    String interpreter =
        script.endsWith(".js")
            ? "node"
            : System.getenv().getOrDefault("PX_PYTHON", "/usr/bin/python3");
    same(
        pxRuns,
        url ->
            succeed(
                fixture
                    .cluster
                    .client(url, "psql")
                    .command(interpreter, SCRIPTS.resolve(script).toString())));
  }

  @ParameterizedTest
  @ValueSource(strings = {"extended", "simple"})
  void pgjdbc(String mode) throws Exception {
    same(
        9,
        url ->
            Unchecked.get(() -> work(TestCluster.connect(url, Map.of("preferQueryMode", mode)))));
  }

  @Test
  void pgjdbcNg() throws Exception {
    same(
        9,
        url -> {
          var login = new Properties();
          login.putAll(Map.of("user", url.user(), "password", url.password().orElseThrow()));
          String target = "jdbc:pgsql://%s/%s".formatted(url.hosts().getFirst(), url.database());
          return Unchecked.get(() -> work(new PGDriver().connect(target, login)));
        });
  }

  /** Often enough that a driver names the statement and turns to binary, then with a fetch size. */
  private static String work(Connection opened) throws SQLException {
    var seen = new ArrayList<String>();
    try (Connection connection = opened;
        PreparedStatement totals =
            connection.prepareStatement(
                "SELECT grp, count(*), sum(price), max(at), min(ratio) FROM t WHERE grp <> ? AND at"
                    + " > ? GROUP BY 1 ORDER BY 1");
        PreparedStatement rows =
            connection.prepareStatement("SELECT * FROM t WHERE name LIKE ? ORDER BY ratio")) {
      for (int i = 0; i < 8; i++) {
        totals.setInt(1, i);
        totals.setTimestamp(2, Timestamp.valueOf("2024-04-0%d 10:00:00".formatted(i + 1)));
        seen.addAll(Sql.lines(totals.executeQuery()));
      }
      connection.setAutoCommit(false);
      rows.setFetchSize(100);
      rows.setString(1, "%7");
      seen.addAll(Sql.lines(rows.executeQuery()));
      connection.commit();
    }
    return String.join("\n", seen);
  }

  @ParameterizedTest
  @ValueSource(strings = {"simple", "extended", "prepared"})
  void pgbench(String mode) throws Exception {
    succeed(fixture.cluster.client(fixture.px(), "pgbench", "-iq", "-Idtp"));
    fixture.execute(
        """
        INSERT INTO pgbench_branches VALUES (1, 0);
        INSERT INTO pgbench_tellers SELECT i, 1, 0 FROM generate_series(1, 10) i;
        INSERT INTO pgbench_accounts SELECT i, 1, 0 FROM generate_series(1, 10000) i\
        """);
    succeed(fixture.cluster.client(fixture.px(), "pgbench", "-n", "-M" + mode, "-c2", "-t50"));
    Path script =
        Files.writeString(
            folder.resolve("analytic.sql"),
            """
            \\set g random(0, 4)
            SELECT count(*) AS n FROM t WHERE grp = :g \\gset
            \\set check 1 / (CASE WHEN :n = 1000 THEN 1 ELSE 0 END)
            """);
    fixture.expectPxRuns(
        10,
        () ->
            succeed(
                fixture.cluster.client(
                    fixture.px(), "pgbench", "-n", "-M" + mode, "-c2", "-t5", "-f" + script)));
    fixture.execute(
        "DROP TABLE pgbench_accounts, pgbench_branches, pgbench_history, pgbench_tellers");
  }

  @Test
  void dumpIsTheSameAndRestores() throws Exception {
    String dump = dump(fixture.px());
    assertThat(dump).isEqualTo(dump(fixture.primary())).contains("né, \"4999");
    String copy = fixture.cluster.newDatabase("door_restored", "");
    fixture.cluster.runScript(fixture.cluster.px(copy), dump);
    assertThat(dump(fixture.cluster.px(copy))).isEqualTo(dump);
  }

  @Test
  void replicationConnectionsPassThrough() throws Exception {
    same(
        0,
        url ->
            fixture.cluster.psql(
                url, "SHOW wal_segment_size;", "-vON_ERROR_STOP=1", "replication=database"));
  }

  /** Newer releases wrap a dump in a random key. */
  private static String dump(ServerUrl url) {
    return succeed(fixture.cluster.client(url, "pg_dump"))
        .replaceAll("(?m)^\\\\(un)?restrict .*$", "");
  }

  private static String succeed(ProcessBuilder command) {
    Ended ended = TestCluster.run(command, "");
    assertThat(ended.status()).as(ended.output()).isZero();
    return ended.output();
  }

  private static void same(int pxRuns, Function<ServerUrl, String> client) throws Exception {
    String expected = client.apply(fixture.primary());
    assertThat(expected).isNotBlank().doesNotContain("ERROR:", "FATAL:");
    fixture.expectPxRuns(pxRuns, () -> assertThat(client.apply(fixture.px())).isEqualTo(expected));
  }
}
