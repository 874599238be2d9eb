package px.optimizer.bind;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import px.catalog.Unsupported;
import px.parser.tree.Expression;
import px.parser.tree.Query;
import px.plan.Expr;

/** Expands GROUP BY into the sets of keys that it stands for. */
final class GroupingSets {
  /** Each set becomes an aggregation of its own. */
  private static final int MOST_SETS = 256;

  private final Function<Expression, Expr> bindKey;

  private GroupingSets(Function<Expression, Expr> bindKey) {
    this.bindKey = bindKey;
  }

  /** Without GROUP BY there is one set, which is empty. */
  static List<Set<Expr>> of(Query.Select select, Function<Expression, Expr> bindKey) {
    GroupingSets expander = new GroupingSets(bindKey);
    List<Set<Expr>> sets = List.of(Set.of());
    for (Query.Grouping element : select.groupBy()) {
      sets = product(sets, expander.expand(element));
    }
    return select.distinctGroups() ? sets.stream().distinct().toList() : sets;
  }

  private List<Set<Expr>> expand(Query.Grouping element) {
    return switch (element) {
      case Query.Grouping.Keys keys -> List.of(bind(keys));
      case Query.Grouping.Sets(List<Query.Grouping> sets) ->
          sets.stream().flatMap(set -> expand(set).stream()).toList();
      case Query.Grouping.Rollup(List<Query.Grouping.Keys> steps) -> {
        List<Set<Expr>> sets = new ArrayList<>(List.of(Set.of()));
        steps.forEach(step -> sets.addFirst(union(sets.getFirst(), bind(step))));
        yield sets;
      }
      case Query.Grouping.Cube(List<Query.Grouping.Keys> dimensions) -> {
        List<Set<Expr>> sets = List.of(Set.of());
        for (Query.Grouping.Keys dimension : dimensions) {
          sets = product(sets, List.of(bind(dimension), Set.of()));
        }
        yield sets;
      }
    };
  }

  private Set<Expr> bind(Query.Grouping.Keys keys) {
    return new LinkedHashSet<>(keys.expressions().stream().map(bindKey).toList());
  }

  private static List<Set<Expr>> product(List<Set<Expr>> firsts, List<Set<Expr>> seconds) {
    if ((long) firsts.size() * seconds.size() > MOST_SETS) {
      throw new Unsupported("GROUP BY has more than " + MOST_SETS + " grouping sets");
    }
    return firsts.stream()
        .flatMap(first -> seconds.stream().map(second -> union(first, second)))
        .toList();
  }

  private static Set<Expr> union(Set<Expr> first, Set<Expr> second) {
    Set<Expr> all = new LinkedHashSet<>(first);
    all.addAll(second);
    return all;
  }
}
