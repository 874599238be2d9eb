package px.optimizer.join;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import px.optimizer.Planning;
import px.optimizer.analysis.Equality;
import px.optimizer.cost.Costs;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.JoinRows;
import px.optimizer.cost.Selectivity;
import px.optimizer.cost.Spread;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/** Estimates, costs and builds the join of two sets of a graph's relations. */
final class JoinPairs {
  private final Planning planning;
  private final Estimator estimator;
  private final JoinGraph graph;
  private final Map<Column, Spread> spreads = new HashMap<>();
  private final Map<Expr, Double> shares = new HashMap<>();

  /**
   * The members of each class, those of larger relations first: there a key's filter saves most.
   */
  private final List<List<Column>> classes = new ArrayList<>();

  /** The sets of relations between which there is something to hash. */
  private final List<long[]> hashable = new ArrayList<>();

  private final long[] classRelations;

  JoinPairs(Planning planning, JoinGraph graph) {
    this.planning = planning;
    this.estimator = planning.estimator();
    this.graph = graph;
    Comparator<Column> bySize =
        Comparator.comparingDouble(member -> -estimator.rows(relationOf(member)));
    graph.classes().forEach(members -> classes.add(members.stream().sorted(bySize).toList()));
    this.classRelations = classes.stream().mapToLong(graph::relationsOf).toArray();
    for (JoinGraph.Condition condition : graph.conditions()) {
      Equality.of(condition.expr())
          .ifPresent(e -> hashable.add(new long[] {relationsOf(e.left()), relationsOf(e.right())}));
    }
  }

  JoinTree single(int relation) {
    return new JoinTree(
        1L << relation, estimator.rows(graph.relations().get(relation)), 0, null, null);
  }

  boolean canJoin(long first, long second) {
    JoinGraph.Attachment onFirst = graph.attachment(first);
    JoinGraph.Attachment onSecond = graph.attachment(second);
    if (onFirst != null) {
      return onSecond == null && (onFirst.required() & ~second) == 0;
    }
    return onSecond == null || (onSecond.required() & ~first) == 0;
  }

  /** The cheaper of the two directions, given the rows of the result. */
  JoinTree cheaper(JoinTree first, JoinTree second, double rows) {
    JoinTree one = directed(first, second, rows);
    JoinTree other = directed(second, first, rows);
    return other.cost() < one.cost() ? other : one;
  }

  /** Infinitely dear if the engine cannot build that side. */
  JoinTree directed(JoinTree probed, JoinTree built, double rows) {
    JoinGraph.Attachment reversed = graph.attachment(probed.set());
    double work =
        Costs.join(isHashed(probed.set(), built.set()), probed.rows(), built.rows(), rows);
    if (reversed != null && JoinKeys.mirrored(reversed.join().kind()) == null) {
      work = Double.POSITIVE_INFINITY;
    } else if (planning.nodes() > 1) {
      // The built side is moved, or built on every node.
      work += Costs.building(built.rows());
    }
    return new JoinTree(
        probed.set() | built.set(), rows, probed.cost() + built.cost() + work, probed, built);
  }

  private boolean isHashed(long first, long second) {
    if (graph.attachment(first) != null || graph.attachment(second) != null) {
      return true;
    }
    for (long members : classRelations) {
      if ((members & first) != 0 && (members & second) != 0) {
        return true;
      }
    }
    for (long[] sides : hashable) {
      if (((sides[0] & ~first) | (sides[1] & ~second)) == 0
          || ((sides[0] & ~second) | (sides[1] & ~first)) == 0) {
        return true;
      }
    }
    return false;
  }

  double rows(JoinTree first, JoinTree second) {
    if (graph.attachment(first.set()) != null) {
      return rows(/* first= */ second, /* second= */ first);
    }
    JoinGraph.Attachment attachment = graph.attachment(second.set());
    List<Expr> covered = covered(first.set(), second.set());
    double rows;
    if (attachment == null) {
      rows =
          rows(
              JoinKind.INNER,
              first,
              second,
              Iterables.concat(equalities(first.set(), second.set()), covered));
    } else {
      rows =
          rows(
              attachment.join().kind(),
              first,
              second,
              Exprs.conjuncts(attachment.join().condition()));
      rows =
          Math.max(1, rows * covered.stream().mapToDouble(this::share).reduce(1, (a, b) -> a * b));
    }
    return planning.environment().hints().rows().isEmpty()
        ? rows
        : estimator.hinted(aliases(first.set() | second.set()), rows);
  }

  private double rows(JoinKind kind, JoinTree left, JoinTree right, Iterable<Expr> terms) {
    List<JoinRows.Key> keys = new ArrayList<>();
    double residual = 1;
    for (Expr term : terms) {
      Equality equality =
          Equality.of(term).map(e -> isWithin(e.left(), left) ? e : e.flipped()).orElse(null);
      if (equality != null
          && isWithin(equality.left(), left)
          && isWithin(equality.right(), right)) {
        keys.add(new JoinRows.Key(spread(equality.left()), spread(equality.right())));
      } else {
        residual *= share(term);
      }
    }
    return JoinRows.of(kind, left.rows(), right.rows(), keys, residual);
  }

  Set<String> aliases(long set) {
    Set<String> aliases = new HashSet<>();
    for (long rest = set; rest != 0; rest &= rest - 1) {
      aliases.addAll(Estimator.aliases(graph.relations().get(Long.numberOfTrailingZeros(rest))));
    }
    return aliases;
  }

  Plan build(JoinTree tree) {
    JoinTree probed = tree.probed();
    JoinTree built = tree.built();
    if (probed == null || built == null) {
      return graph.relations().get(Long.numberOfTrailingZeros(tree.set()));
    }
    Plan left = build(probed);
    Plan right = build(built);
    List<Expr> covered = covered(probed.set(), built.set());
    JoinGraph.Attachment forward = graph.attachment(built.set());
    JoinGraph.Attachment reversed = graph.attachment(probed.set());
    Plan.Join join;
    if (forward != null) {
      join = (Plan.Join) Plans.withInputs(forward.join(), List.of(left, right));
    } else if (reversed != null) {
      join = JoinKeys.mirrored((Plan.Join) Plans.withInputs(reversed.join(), List.of(right, left)));
    } else {
      List<Expr> terms = new ArrayList<>(equalities(probed.set(), built.set()));
      terms.addAll(covered);
      return JoinKeys.extract(
          Plans.join(JoinKind.INNER, left, right, Exprs.and(terms)), planning.columns());
    }
    return Plans.filter(JoinKeys.extract(join, planning.columns()), covered);
  }

  /** One for each class that has members on both sides. */
  private List<Expr> equalities(long first, long second) {
    List<Expr> equalities = new ArrayList<>();
    for (int i = 0; i < classRelations.length; i++) {
      if ((classRelations[i] & first) != 0 && (classRelations[i] & second) != 0) {
        equalities.add(
            JoinGraph.equal(memberIn(classes.get(i), first), memberIn(classes.get(i), second)));
      }
    }
    return equalities;
  }

  private Column memberIn(List<Column> members, long set) {
    return Iterables.find(members, member -> (set >>> graph.owner(member) & 1) != 0);
  }

  /** The conditions that can be tested once these two sets are joined, and not before. */
  private List<Expr> covered(long first, long second) {
    List<Expr> covered = new ArrayList<>();
    for (JoinGraph.Condition condition : graph.conditions()) {
      long used = condition.relations();
      if ((used & ~(first | second)) == 0
          && !isTestedIn(used, first)
          && !isTestedIn(used, second)) {
        covered.add(condition.expr());
      }
    }
    return covered;
  }

  private boolean isTestedIn(long used, long set) {
    return (used & ~set) == 0 && graph.attachment(set) == null;
  }

  private boolean isWithin(Expr expr, JoinTree tree) {
    long used = relationsOf(expr);
    return used != 0 && (used & ~tree.set()) == 0;
  }

  private long relationsOf(Expr expr) {
    return expr instanceof Column column
        ? 1L << graph.owner(column)
        : graph.relationsOf(Exprs.columns(expr));
  }

  private double share(Expr condition) {
    return shares.computeIfAbsent(condition, new Selectivity(this::spread)::of);
  }

  private Spread spread(Expr expr) {
    return Estimator.spread(
        expr,
        c -> spreads.computeIfAbsent(c, _ -> estimator.spread(relationOf(c), c)),
        Double.MAX_VALUE);
  }

  private Plan relationOf(Column column) {
    return graph.relations().get(graph.owner(column));
  }
}
