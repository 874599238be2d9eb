package px.server.control;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import px.server.testing.TestCluster;

class ExtensionsTest {
  private static final TestCluster CLUSTER = TestCluster.shared();

  @Test
  void polarMonitorBehavesLikeAnExtension() {
    String database = CLUSTER.newDatabase("extensions", "CREATE SCHEMA \"Mon\"");
    String script =
        """
        DROP EXTENSION polar_monitor;
        DROP EXTENSION IF EXISTS polar_monitor;
        BEGIN; CREATE EXTENSION polar_monitor; ROLLBACK;
        CREATE EXTENSION polar_monitor SCHEMA nowhere;
        CREATE EXTENSION polar_monitor WITH SCHEMA "Mon";
        CREATE EXTENSION polar_monitor;
        CREATE EXTENSION IF NOT EXISTS polar_monitor;
        SELECT c.name, type, state, slot_type FROM "Mon".polar_cluster_info c
          LEFT JOIN pg_replication_slots USING (slot_name) ORDER BY 1;
        CREATE EXTENSION pg_hint_plan;
        LOAD 'pg_hint_plan';
        """;
    assertThat(CLUSTER.psql(CLUSTER.px(database), script, "-At"))
        .isEqualTo(
            """
            ERROR:  extension "polar_monitor" does not exist
            NOTICE:  extension "polar_monitor" does not exist, skipping
            DROP EXTENSION
            BEGIN
            CREATE EXTENSION
            ROLLBACK
            ERROR:  schema "nowhere" does not exist
            CREATE EXTENSION
            ERROR:  extension "polar_monitor" already exists
            NOTICE:  extension "polar_monitor" already exists, skipping
            CREATE EXTENSION
            node1|Primary|Ready|
            node2|Replica|Ready|physical
            node3|Replica|Ready|physical
            CREATE EXTENSION
            LOAD
            """);

    String dump =
        TestCluster.run(CLUSTER.client(CLUSTER.primary(database), "pg_dump"), "").output();
    CLUSTER.newDatabase(database, dump);
    String count = "SELECT count(*) FROM \"Mon\".polar_cluster_info;";
    assertThat(CLUSTER.psql(CLUSTER.primary(database), count, "-At")).isEqualTo("0\n");
    assertThat(
            CLUSTER.psql(
                CLUSTER.px(database), count + "DROP EXTENSION polar_monitor;" + count, "-At"))
        .startsWith(
            "3\nDROP EXTENSION\nERROR:  relation \"Mon.polar_cluster_info\" does not exist");
  }
}
