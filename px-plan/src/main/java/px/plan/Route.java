package px.plan;

import java.util.List;

/** Where a motion sends each row. Only a gather ends at the coordinator; the others, at workers. */
public sealed interface Route {
  /** With merge keys, which {@link Type#ordersNatively}, it merges sorted streams into one. */
  record Gather(List<SortKey> mergeKeys) implements Route {}

  /** Equal keys, NULLs too, go to one node; with no keys, all rows do. */
  record Hash(List<Column> keys) implements Route {}

  record Broadcast() implements Route {}
}
