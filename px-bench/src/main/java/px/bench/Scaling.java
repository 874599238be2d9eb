package px.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import px.bench.LocalNodes.Pinned;
import px.bench.Workload.Query;
import px.bench.client.Answer;
import px.bench.client.JdbcClient;

/** Long queries on one node of one core, and on two such nodes. */
final class Scaling {
  /** TPC-H's own queries take far less than a second once their columns are cached. */
  static final List<Query> LONG_WHEN_WARM =
      List.of(
          new Query(
              "join",
              _ ->
                  """
                  SELECT a.l_returnflag, count(*), sum(a.l_quantity * b.l_discount)
                  FROM lineitem a JOIN lineitem b ON a.l_partkey = b.l_partkey
                  WHERE b.l_shipdate >= date '1997-01-01' AND a.l_shipdate < b.l_shipdate
                  GROUP BY 1\
                  """),
          new Query(
              "text",
              _ ->
                  """
                  SELECT l_shipmode, count(*), sum(length(replace(l_comment, 'the', ''))),
                         sum(strpos(l_comment || l_shipinstruct, 'ly'))
                  FROM lineitem GROUP BY 1\
                  """),
          new Query(
              "window",
              _ ->
                  """
                  SELECT place, sum(running), max(recent)
                  FROM (SELECT rank() OVER (PARTITION BY l_suppkey ORDER BY l_extendedprice) AS place,
                               sum(l_quantity) OVER days AS running,
                               avg(l_extendedprice) OVER (days RANGE '30 days' PRECEDING) AS recent
                        FROM lineitem
                        WINDOW days AS (PARTITION BY l_suppkey ORDER BY l_shipdate)) AS ranked
                  WHERE place % 100 = 1 GROUP BY 1
                  """),
          new Query(
              "numeric",
              _ ->
                  """
                  SELECT l_returnflag, sum(l_extendedprice / (1 + l_tax)), stddev(l_extendedprice),
                         avg(round(l_extendedprice / l_quantity, 2))
                  FROM lineitem GROUP BY 1
                  """),
          new Query(
              "distinct",
              _ ->
                  """
                  SELECT l_shipmode, count(DISTINCT l_extendedprice), count(DISTINCT l_partkey)
                  FROM lineitem GROUP BY 1\
                  """));

  private final Run run;
  private final List<Pinned> nodes;
  private final boolean straggler;

  /** With a straggler, another process competes for the second node's core. */
  Scaling(Run run, List<Pinned> nodes, boolean straggler) {
    this.run = run;
    this.nodes = nodes;
    this.straggler = straggler;
  }

  void measure(boolean useCache) throws SQLException, IOException {
    String first = nodes.getFirst().name();
    try (JdbcClient one = session(first, useCache);
        JdbcClient two = session(first + "," + nodes.getLast().name(), useCache)) {
      run.report()
          .table(useCache ? "warm" : "cache off", "one node ms", "two nodes ms", "ratio", "route");
      for (Query query : run.queries()) {
        compare(query, one, two);
      }
    }
  }

  private JdbcClient session(String names, boolean useCache) throws SQLException {
    JdbcClient px = run.target().px();
    px.execute("SET polar_px_nodes = '%s'; SET polar_px_use_cache = %s".formatted(names, useCache));
    if (useCache) {
      run.progress().show("filling the cache of " + names);
      px.execute("SELECT polar_px_prewarm('lineitem')");
    }
    return px;
  }

  private void compare(Query query, JdbcClient one, JdbcClient two)
      throws SQLException, IOException {
    run.progress().show(query.name());
    for (int round = 0; round < run.warmups(); round++) {
      one.run(query.sql(-run.seed() - round));
      two.run(query.sql(-run.seed() - round));
    }
    Samples alone = new Samples();
    Samples together = new Samples();
    String route = "";
    for (int variant : run.variants()) {
      String sql = query.sql(variant);
      Answer ofOne = one.run(sql);
      Answer ofTwo = straggler ? runBesideLoad(two, sql) : two.run(sql);
      run.report().check(query.name() + " on two nodes", ofTwo.differenceFrom(ofOne));
      alone.add(ofOne.millis());
      together.add(ofTwo.millis());
      route = Run.route(two, sql, ofTwo);
    }
    double ratio = alone.median() / together.median();
    run.report().row(query.name(), alone.median(), together.median(), ratio, route);
  }

  private Answer runBesideLoad(JdbcClient px, String sql) throws SQLException, IOException {
    Process load = nodes.getLast().load();
    try {
      return px.run(sql);
    } finally {
      load.destroy();
    }
  }
}
