package px.server.differential;

import java.util.ArrayList;
import java.util.List;

/** One way to run a query as PX. */
public record Setup(int nodes, int dop, boolean cache, String timeZone) {
  private static final String NEW_YORK = "America/New_York";

  public static final Setup DEFAULT = new Setup(2, 3, true, "UTC");

  /**
   * Three set-ups that hold each value at least once. {@code -Dpx.matrix=full} gives all sixteen,
   * and {@code -Dpx.matrix=one} only the default.
   */
  public static List<Setup> matrix() {
    return switch (System.getProperty("px.matrix", "")) {
      case "one" -> List.of(DEFAULT);
      case "full" -> all();
      default ->
          List.of(DEFAULT, new Setup(1, 1, true, NEW_YORK), new Setup(2, 1, false, NEW_YORK));
    };
  }

  private static List<Setup> all() {
    var all = new ArrayList<Setup>();
    for (int nodes : List.of(2, 1)) {
      for (int dop : List.of(3, 1)) {
        for (boolean cache : List.of(true, false)) {
          all.add(new Setup(nodes, dop, cache, "UTC"));
          all.add(new Setup(nodes, dop, cache, NEW_YORK));
        }
      }
    }
    return all;
  }

  String settings() {
    return "SET polar_px_nodes = '%s'; SET polar_px_dop_per_node = %d; SET polar_px_use_cache = %s"
        .formatted(nodes == 1 ? "node2" : "node2,node3", dop, cache);
  }

  @Override
  public String toString() {
    return "nodes %d, dop %d, cache %s, %s".formatted(nodes, dop, cache ? "on" : "off", timeZone);
  }
}
