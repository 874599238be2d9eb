package px.executor.replica;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import px.executor.replica.Inputs.Row;
import px.plan.Type;

/**
 * How PostgreSQL lately ordered sets of strings under each collation. It is a fact about the
 * strings, not about any table, so no change to the data outdates it.
 */
final class KnownOrders {
  private static final int MOST_COLLATIONS = 32;
  private static final long CHARACTERS_PER_COLLATION = 4 << 20;
  private static final int ENTRY_OVERHEAD = 100;
  private static final int MOST_SETS = 64;

  /**
   * Related sets are ordered together up to this size, so that their other subsets are known too.
   */
  private static final int SMALL_UNION = 512;

  private record Key(int database, Type type) {}

  private record Order(Map<Row, Integer> ranks, long weight) {}

  /** The newest first. */
  private final Cache<Key, List<Order>> orders =
      Caffeine.newBuilder().maximumSize(MOST_COLLATIONS).build();

  /** The ranks of at least these values, asking {@code server} unless they are known together. */
  Map<Row, Integer> ranks(
      int database, Type type, Set<Row> values, Function<List<Row>, long[]> server) {
    var key = new Key(database, type.withTypmod(-1));
    List<Order> known = orders.asMap().getOrDefault(key, List.of());
    for (Order order : known) {
      if (order.ranks.size() >= values.size() && order.ranks.keySet().containsAll(values)) {
        remember(key, order);
        return order.ranks;
      }
    }
    Set<Row> union = new LinkedHashSet<>(values);
    for (Order order : known) {
      if (union.size() + order.ranks.size() <= SMALL_UNION
          && !Collections.disjoint(order.ranks.keySet(), values)) {
        union.addAll(order.ranks.keySet());
      }
    }
    Map<Row, Integer> ranks = ask(List.copyOf(union), server);
    long weight = union.stream().mapToLong(row -> row.length() + (long) ENTRY_OVERHEAD).sum();
    if (weight <= CHARACTERS_PER_COLLATION) {
      remember(key, new Order(ranks, weight));
    }
    return ranks;
  }

  private static Map<Row, Integer> ask(List<Row> values, Function<List<Row>, long[]> server) {
    long[] answer = server.apply(values);
    Map<Row, Integer> ranks = HashMap.newHashMap(values.size());
    for (int i = 0; i < values.size(); i++) {
      ranks.put(values.get(i), (int) answer[i]);
    }
    return ranks;
  }

  @SuppressWarnings(
      "ReferenceEquality") // Comparing two orders' contents would cost as much as both.
  private void remember(Key key, Order newest) {
    orders
        .asMap()
        .merge(
            key,
            List.of(newest),
            (older, _) -> {
              List<Order> kept = new ArrayList<>(List.of(newest));
              long weight = newest.weight;
              for (Order order : older) {
                if (order != newest
                    && kept.size() < MOST_SETS
                    && weight + order.weight <= 2 * CHARACTERS_PER_COLLATION) {
                  kept.add(order);
                  weight += order.weight;
                }
              }
              return kept;
            });
  }
}
