package px.optimizer.distribute;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import px.plan.Column;
import px.plan.Plans;

/**
 * Where the rows of a plan are.
 *
 * @param keys what a hash motion chose each row's node by: for each key, the columns that hold its
 *     value; none if no motion did
 */
record Distribution(Layout layout, List<Set<Column>> keys) {
  static final Distribution COORDINATOR = new Distribution(Layout.COORDINATOR, List.of());
  static final Distribution REPLICATED = new Distribution(Layout.REPLICATED, List.of());
  static final Distribution SCATTERED = new Distribution(Layout.PARTITIONED, List.of());

  enum Layout {
    COORDINATOR,
    /** Every node has them all. No motion can follow, as it would send each row many times. */
    REPLICATED,
    /** Each row is on one node. */
    PARTITIONED
  }

  static Distribution hashed(List<Column> keys) {
    return new Distribution(Layout.PARTITIONED, Plans.map(keys, Set::of));
  }

  /** Whether rows that agree on these columns are on one node. */
  boolean groups(Collection<Column> columns) {
    return layout != Layout.PARTITIONED
        || (!keys.isEmpty() && keys.stream().noneMatch(key -> Collections.disjoint(key, columns)));
  }

  /** The same, given for each column those that hold its value now. */
  Distribution renamed(Function<Column, List<Column>> successors) {
    if (keys.isEmpty()) {
      return this;
    }
    List<Set<Column>> renamed = new ArrayList<>();
    for (Set<Column> key : keys) {
      Set<Column> holders = new HashSet<>();
      key.forEach(column -> holders.addAll(successors.apply(column)));
      if (holders.isEmpty()) {
        return SCATTERED;
      }
      renamed.add(holders);
    }
    return new Distribution(layout, renamed);
  }

  /** The same, once only these columns are left. */
  Distribution keeping(Collection<Column> columns) {
    return renamed(column -> columns.contains(column) ? List.of(column) : List.of());
  }
}
