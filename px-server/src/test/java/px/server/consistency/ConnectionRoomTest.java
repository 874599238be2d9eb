package px.server.consistency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import px.catalog.connect.ConnectionPools;
import px.server.config.ServiceRole;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

class ConnectionRoomTest {
  @Test
  void aPoolLeavesTheLastConnectionsToClients() throws SQLException {
    try (var cluster = TestCluster.ownServers(0, Map.of("max_connections", "23"));
        var pools = new ConnectionPools(cluster.local().url(1, ServiceRole.WORKER), 32)) {
      List<Connection> held = new ArrayList<>();

      assertThatThrownBy(
              () -> {
                while (held.size() < 32) {
                  held.add(pools.connect());
                }
              })
          .hasMessageContaining("leaves the server's last connections");

      assertThat(held).hasSizeBetween(15, 18);
      try (Connection client =
          TestCluster.connect(cluster.local().url(1, ServiceRole.WORKER), Map.of())) {
        assertThat(Sql.value(client, "SELECT 1")).isEqualTo("1");
      }
    }
  }
}
