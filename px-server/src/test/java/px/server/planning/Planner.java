package px.server.planning;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import px.catalog.Catalog;
import px.catalog.connect.ConnectionPools;
import px.executor.operator.EngineCapabilities;
import px.hints.Hints;
import px.optimizer.CacheContents;
import px.optimizer.Environment;
import px.optimizer.OptimizedPlan;
import px.optimizer.Optimizer;
import px.optimizer.bind.BoundQuery;
import px.plan.SessionSettings;
import px.server.config.ServerUrl;
import px.server.testing.Queries;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** Plans queries against a real catalog, for a cluster and a cache that the test makes up. */
final class Planner implements AutoCloseable {
  private final ConnectionPools pools;
  private final Connection client;
  private final Catalog catalog;
  private final SessionSettings settings;

  /**
   * The circumstances to plan for.
   *
   * @param scale every table counts as so many times its size
   * @param cores of each node; with more than one, all nodes are on the same
   */
  record Setting(
      int nodes, int cores, int scale, CacheContents cache, Environment.PrimaryPlan primary) {
    static final Setting DEFAULT =
        new Setting(2, 2, 1, CacheContents.WARM, Environment.PrimaryPlan.UNKNOWN);
  }

  Planner(ServerUrl server, String database) throws SQLException {
    pools = new ConnectionPools(server, 2);
    catalog = Catalog.of(pools, database);
    client = TestCluster.connect(server, Map.of("preferQueryMode", "simple"));
    Sql.execute(client, "SET TimeZone = 'UTC'");
    settings =
        new SessionSettings(
            SessionSettings.NAMES.stream()
                .collect(
                    Collectors.toMap(
                        name -> name,
                        name ->
                            String.valueOf(Queries.evaluate(client, "SHOW " + name).getFirst()))));
  }

  OptimizedPlan plan(String sql, Setting setting) {
    BoundQuery bound = bind(sql);
    return Optimizer.optimize(bound.plan(), bound.columns(), environment(sql, setting));
  }

  BoundQuery bind(String sql) {
    return Queries.bind(sql, catalog, select -> Queries.evaluate(client, select));
  }

  Environment environment(String sql, Setting setting) {
    return new Environment(
        catalog,
        sql.startsWith("/*+")
            ? Hints.ofComment(sql.substring(0, sql.indexOf("*/") + 2))
            : Hints.NONE,
        IntStream.range(0, setting.nodes()).mapToObj(node -> "node" + (node + 2)).toList(),
        3,
        new Environment.Cores(setting.cores(), Math.ceilDiv(setting.cores(), setting.nodes())),
        settings,
        new EngineCapabilities(),
        setting.cache(),
        oid -> catalog.statistics(oid).blocks() * setting.scale(),
        setting.primary());
  }

  @Override
  public void close() throws SQLException {
    client.close();
    pools.close();
  }
}
