package px.server.testing;

import java.sql.Connection;
import px.bench.tpch.TpchData;
import px.bench.tpch.TpchQueries;

/** TPC-H at its smallest scale, for tests. */
public final class Tpch {
  private Tpch() {}

  /** The name of the cluster's TPC-H database, which the first call loads. Only read it. */
  public static synchronized String database(TestCluster cluster) {
    String name = cluster.database("tpch", "");
    Unchecked.run(() -> {
      try (Connection primary = cluster.connectPrimary(name)) {
        if (Sql.value(primary, "SELECT to_regclass('lineitem') IS NULL").equals("t")) {
          TpchData.load(primary, TpchData.MIN_SCALE, (_, _) -> {});
          cluster.awaitReplay();
        }
      }
    });
    return name;
  }

  /** A query, from 1 to 22, with the validation constants. */
  public static String query(int number) {
    return TpchQueries.text(number, TpchData.MIN_SCALE, 0);
  }
}
