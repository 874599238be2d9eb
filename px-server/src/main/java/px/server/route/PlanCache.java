package px.server.route;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.snapshot.QuerySnapshot;
import px.optimizer.OptimizedPlan;
import px.optimizer.bind.BoundQuery;
import px.plan.Column;
import px.plan.Type;

/**
 * The plans of recent query texts, for all sessions. A plan is used again only if everything that
 * went into it is the same. Privileges, constants and the snapshot are still had anew for each run.
 */
public final class PlanCache {
  /** A plan's size is taken to follow that of its text and its constants, in characters. */
  private static final int MOST_WEIGHT = 2 << 20;

  private static final int LEAST_WEIGHT = 8 << 10;
  private static final int MOST_TABLES = 8 << 10;
  private static final Duration UNUSED_FOR = Duration.ofMinutes(10);

  private final Cache<Text, Bound> recent =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MOST_WEIGHT)
          .weigher(PlanCache::weight)
          .expireAfterAccess(UNUSED_FOR)
          .build();

  private final Cache<Tables, QuerySnapshot> snapshots =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MOST_TABLES)
          .weigher((Tables tables, QuerySnapshot _) -> tables.oids.size())
          .expireAfterAccess(UNUSED_FOR)
          .build();

  private record Tables(int database, Set<Integer> oids) {
    static Tables of(Bound bound) {
      return new Tables(bound.catalog.database().oid(), Set.copyOf(bound.leaves()));
    }
  }

  /** A query, with all that the session adds to its meaning but the constants' values. */
  record Text(
      String database,
      String sql,
      boolean backslashEscapes,
      List<String> searchPath,
      List<Integer> parameterTypes) {}

  /** A question about constants, and what the client's backend answered. */
  record Constants(String select, List<@Nullable String> values) {}

  /**
   * A query, the view of the catalog and the constants that it was bound with, and its last plan.
   */
  static final class Bound {
    private final Catalog catalog;
    private final BoundQuery query;
    private final List<Constants> constants;
    private volatile @Nullable Optimized last;

    private record Optimized(Object circumstances, OptimizedPlan plan) {}

    Bound(Catalog catalog, BoundQuery query, List<Constants> constants) {
      this.catalog = catalog;
      this.query = query;
      this.constants = constants;
    }

    Catalog catalog() {
      return catalog;
    }

    BoundQuery query() {
      return query;
    }

    List<Type> types() {
      return query.plan().root().outputs().stream().map(Column::type).toList();
    }

    /** The tables with storage that it may read. */
    List<Integer> leaves() {
      return query.accesses().stream().flatMap(access -> access.leaves().stream()).toList();
    }

    boolean hasPlan() {
      return last != null;
    }

    /** The circumstances must be equal only if the optimizer would be told nearly the same. */
    OptimizedPlan optimized(Object circumstances, Supplier<OptimizedPlan> optimizer) {
      Optimized known = last;
      if (known == null || !known.circumstances.equals(circumstances)) {
        known = new Optimized(circumstances, optimizer.get());
        last = known;
      }
      return known.plan;
    }
  }

  /** The text's last binding, if neither the catalog nor the value of any constant differs now. */
  Optional<Bound> find(Text text, Catalog now, Function<String, List<@Nullable String>> evaluator) {
    return Optional.ofNullable(recent.getIfPresent(text))
        .filter(bound -> bound.catalog.beganWith(now))
        .filter(bound ->
            bound.constants.stream()
                .allMatch(asked -> evaluator.apply(asked.select).equals(asked.values)));
  }

  void keep(Text text, Bound bound) {
    recent.put(text, bound);
  }

  /** Of any query over the same tables. It has ended, and is good only for estimates. */
  Optional<QuerySnapshot> lastSnapshot(Bound bound) {
    return Optional.ofNullable(snapshots.getIfPresent(Tables.of(bound)));
  }

  void noteSnapshot(Bound bound, QuerySnapshot snapshot) {
    snapshots.put(Tables.of(bound), snapshot);
  }

  private static int weight(Text text, Bound bound) {
    long characters = text.sql.length();
    for (Constants asked : bound.constants) {
      characters += asked.values.stream().filter(Objects::nonNull).mapToLong(String::length).sum();
    }
    return Math.max(LEAST_WEIGHT, Ints.saturatedCast(characters));
  }
}
