package px.optimizer.join;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.hints.Leading;

/**
 * Finds the cheapest order of a graph's joins: by dynamic programming over the connected subsets,
 * after greedily joining the pairs with the smallest results while there are too many.
 */
final class JoinSearch {
  private static final int MOST_SEARCHED = 10;
  private static final int SEARCHED_AFTER_GREEDY = 8;

  private final JoinPairs pairs;
  private final List<Long> edges;

  /** What is still to be joined. */
  private final List<JoinTree> units = new ArrayList<>();

  JoinSearch(JoinGraph graph, JoinPairs pairs) {
    this.pairs = pairs;
    this.edges = graph.edges();
    for (int i = 0; i < graph.relations().size(); i++) {
      units.add(pairs.single(i));
    }
  }

  /** Makes the joins of a hint, unless it names other relations or would change the answer. */
  void follow(Leading leading) {
    JoinTree led = tree(leading.tree(), leading.directed());
    if (led != null) {
      replaceWith(led);
    }
  }

  private @Nullable JoinTree tree(Leading.Tree hint, boolean directed) {
    return switch (hint) {
      case Leading.Relation(String alias) ->
          units.stream()
              .filter(unit -> pairs.aliases(unit.set()).contains(alias))
              .findFirst()
              .orElse(null);
      case Leading.Pair pair -> {
        JoinTree outer = tree(pair.outer(), directed);
        JoinTree inner = tree(pair.inner(), directed);
        if (outer == null
            || inner == null
            || (outer.set() & inner.set()) != 0
            || !pairs.canJoin(outer.set(), inner.set())) {
          yield null;
        }
        double rows = pairs.rows(outer, inner);
        JoinTree asked = pairs.directed(outer, inner, rows);
        yield directed && Double.isFinite(asked.cost()) ? asked : pairs.cheaper(outer, inner, rows);
      }
    };
  }

  JoinTree best() {
    if (units.size() > MOST_SEARCHED) {
      while (units.size() > SEARCHED_AFTER_GREEDY) {
        replaceWith(smallestPair());
      }
    }
    return search();
  }

  private void replaceWith(JoinTree joined) {
    units.removeIf(unit -> (unit.set() & joined.set()) != 0);
    units.add(joined);
  }

  private JoinTree smallestPair() {
    long[] neighbours = neighbours();
    JoinTree best = null;
    for (int i = 0; i < units.size(); i++) {
      for (int j = 0; j < i; j++) {
        JoinTree first = units.get(j);
        JoinTree second = units.get(i);
        if ((neighbours[i] >>> j & 1) != 0 && pairs.canJoin(first.set(), second.set())) {
          double rows = pairs.rows(first, second);
          if (best == null || rows < best.rows()) {
            best = pairs.cheaper(first, second, rows);
          }
        }
      }
    }
    return Objects.requireNonNull(best);
  }

  private JoinTree search() {
    long[] neighbours = neighbours();
    JoinTree[] best = new JoinTree[1 << units.size()];
    long[] reach = new long[best.length];
    for (int subset = 1; subset < best.length; subset++) {
      int lowest = Integer.lowestOneBit(subset);
      int unit = Integer.numberOfTrailingZeros(subset);
      reach[subset] = reach[subset - lowest] | neighbours[unit];
      if (subset == lowest) {
        best[subset] = units.get(unit);
      }
      for (int part = (subset - 1) & subset; part != 0; part = (part - 1) & subset) {
        JoinTree first = best[part];
        JoinTree second = best[subset - part];
        if ((part & lowest) != 0
            && first != null
            && second != null
            && (reach[part] & (subset - part)) != 0
            && pairs.canJoin(first.set(), second.set())) {
          JoinTree known = best[subset];
          JoinTree tree =
              pairs.cheaper(
                  first, second, known == null ? pairs.rows(first, second) : known.rows());
          best[subset] = known == null || tree.cost() < known.cost() ? tree : known;
        }
      }
    }
    return best[best.length - 1];
  }

  /** For each unit, those worth joining it to: by a condition, or as no conditions lead there. */
  private long[] neighbours() {
    long[] neighbours = new long[units.size()];
    long[] components = new long[units.size()];
    Arrays.setAll(components, i -> 1L << i);
    for (long edge : edges) {
      long touched = 0;
      long component = 0;
      for (int i = 0; i < units.size(); i++) {
        if ((units.get(i).set() & edge) != 0) {
          touched |= 1L << i;
          component |= components[i];
        }
      }
      for (int i = 0; i < units.size(); i++) {
        neighbours[i] |= (touched >>> i & 1) != 0 ? touched : 0;
        components[i] |= (component >>> i & 1) != 0 ? component : 0;
      }
    }
    Arrays.setAll(neighbours, i -> neighbours[i] | ~components[i]);
    return neighbours;
  }
}
