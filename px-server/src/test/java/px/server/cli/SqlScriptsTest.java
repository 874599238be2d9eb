package px.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;
import px.server.config.ServerUrl;
import px.server.config.ServiceRole;
import px.server.testing.TestCluster;

class SqlScriptsTest {
  private static String script(String name) throws IOException {
    return Files.readString(TestCluster.ROOT.resolve("sql").resolve(name));
  }

  @Test
  void workersCanBeHeldToOneSchemaAndEverythingCanBeRemoved() throws IOException {
    try (TestCluster cluster = TestCluster.ownServers(0, Map.of())) {
      ServerUrl admin = cluster.primary("postgres");
      ServerUrl shop =
          admin.in(
              cluster.newDatabase(
                  "shop", "CREATE SCHEMA closed; CREATE TABLE closed.t (); CREATE TABLE old ();"));
      ServerUrl worker = cluster.local().url(1, ServiceRole.WORKER).in("shop");
      String variables =
          "\\set read_all off\n\\set coordinator_password x\n\\set worker_password %s\n\\set schema public\n"
              .formatted(worker.password().orElseThrow());
      cluster.runScript(admin, variables + script("roles.sql"));
      cluster.runScript(shop, variables + script("grant-schema.sql") + "CREATE TABLE later ();");
      assertThat(
              cluster.psql(worker, "TABLE old; TABLE later; TABLE closed.t; TRUNCATE old;", "-At"))
          .startsWith("ERROR:  permission denied for schema closed")
          .endsWith("ERROR:  cannot execute TRUNCATE TABLE in a read-only transaction\n");

      cluster.runScript(
          shop,
          script("polar_monitor.sql")
              + """
              SELECT format('COMMENT ON VIEW %I IS %L', viewname, 'polar_monitor: px supplies the rows of this view')
              FROM pg_views WHERE schemaname = 'public' \\gexec
              CREATE POLICY px_workers ON old AS RESTRICTIVE USING (4 = 4);
              ALTER DATABASE shop SET px.polar_enable_px = on;
              ALTER ROLE postgres IN DATABASE shop SET px.polar_px_nodes = node2;
              ALTER ROLE ALL SET px.polar_px_dop_per_node = 2;
              SET px.polar_px_use_cache = off;
              ALTER SYSTEM SET px.polar_px_use_cache = off;
              """);
      cluster.runScript(admin, script("uninstall.sql"));
      cluster.runScript(shop, script("uninstall.sql"));
      String dump = TestCluster.run(cluster.client(admin, "pg_dumpall"), "").output();
      assertThat(dump)
          .contains("CREATE TABLE public.old")
          .doesNotContain("px_", "polar_", "pg_hint");
      assertThat(cluster.psql(admin, "SELECT name FROM pg_file_settings")).doesNotContain("px.");
    }
  }
}
