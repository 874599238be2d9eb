package px.optimizer.distribute;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.hints.Hints;
import px.optimizer.Planning;
import px.optimizer.analysis.Projections;
import px.optimizer.cost.Costs;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.JoinRows;
import px.plan.Column;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/** The ways to bring the two sides of a join together. */
final class JoinPlacement {
  private static final double LEAST_REPEATS = 4;

  private final Planning planning;
  private final Motions motions;
  private final Plan.Join join;
  private final List<Placed> lefts;
  private final List<Placed> rights;

  JoinPlacement(
      Planning planning, Motions motions, Plan.Join join, List<Placed> lefts, List<Placed> rights) {
    this.planning = planning;
    this.motions = motions;
    this.join = join;
    this.lefts = join.kind().outputsLeft() ? lefts : withThinned(lefts, join.left());
    this.rights = join.kind().outputsRight() ? rights : withThinned(rights, join.right());
  }

  /**
   * A side that is only asked whether it has a match may drop its repeated rows before it moves.
   */
  private List<Placed> withThinned(List<Placed> ways, Plan side) {
    List<Column> columns = side.outputs();
    double groups = planning.estimator().groups(side, columns);
    double rows = groups * planning.nodes();
    if (columns.isEmpty()
        || rows * LEAST_REPEATS > planning.estimator().rows(side)
        || !columns.stream().allMatch(c -> c.type().hasOneForm())) {
      return ways;
    }
    Plan.Aggregate distinct =
        new Plan.Aggregate(side, columns, List.of(), Plan.Aggregate.Step.PARTIAL);
    List<Placed> all = new ArrayList<>(ways);
    Motions.movable(ways)
        .forEach(way ->
            all.add(
                motions.above(way, distinct, rows, Costs.grouping(distinct, way.rows(), groups))));
    return all;
  }

  List<Placed> ways() {
    List<Placed> hinted = hinted();
    if (!hinted.isEmpty()) {
      return hinted;
    }
    List<Placed> ways = new ArrayList<>();
    Placed wholeLeft = motions.toEveryNode(lefts);
    Placed wholeRight = motions.toEveryNode(rights);
    ways.addAll(withWholeRight(wholeRight));
    ways.addAll(withWholeLeft(wholeLeft));
    if (canHash()) {
      for (List<Plan.JoinKey> keys : hashKeyChoices()) {
        ways.add(
            hashed(motions.toHomeOf(lefts, leftOf(keys)), motions.toHomeOf(rights, rightOf(keys))));
      }
    }
    ways.addAll(withFilteredLeft());
    ways.add(joined(wholeLeft, wholeRight, motions.everywhere()));
    ways.add(
        joined(
            motions.toCoordinator(lefts), motions.toCoordinator(rights), Distribution.COORDINATOR));
    return ways;
  }

  /** No node may decide the fate of a right row, as it sees only some of the left. */
  private List<Placed> withWholeRight(Placed right) {
    if (join.kind().keepsUnmatchedRight() || join.kind() == JoinKind.RIGHT_SEMI) {
      return List.of();
    }
    return Plans.map(motions.partitioned(lefts), left -> joined(left, right, left.distribution()));
  }

  private List<Placed> withWholeLeft(Placed left) {
    if (join.kind().keepsUnmatchedLeft() || join.kind() == JoinKind.SEMI) {
      return List.of();
    }
    return Plans.map(
        motions.partitioned(rights), right -> joined(left, right, right.distribution()));
  }

  /** The left side waits for the right side's keys, and moves only the rows that have one. */
  private List<Placed> withFilteredLeft() {
    double keys = planning.estimator().rows(join.right());
    double share = shareWithKeys();
    if (motions.isSingleNode()
        || join.kind().keepsUnmatchedLeft()
        || share >= 1
        || keys > Plan.Motion.MOST_KEYS) {
      return List.of();
    }
    List<Placed> ways = new ArrayList<>();
    for (Placed left : lefts) {
      if (left.isPartitioned()) {
        ways.addAll(withWholeLeft(motions.filtered(left, motions::broadcast, share, keys)));
        for (List<Plan.JoinKey> by : hashKeyChoices()) {
          ways.add(
              hashed(
                  motions.filtered(left, rows -> motions.hash(rows, leftOf(by)), share, keys),
                  motions.toHomeOf(rights, rightOf(by))));
        }
      }
    }
    return List.copyOf(ways);
  }

  /** Of the left rows, by the most selective key that a scan can filter on. */
  private double shareWithKeys() {
    Estimator estimator = planning.estimator();
    double share = 1;
    for (Plan.JoinKey key : join.keys()) {
      if (!key.nullsEqual()
          && key.left().type().kind().isPlainWord()
          && isScanned(join.left(), key.left())) {
        var sides =
            new JoinRows.Key(
                estimator.spread(join.left(), key.left()),
                estimator.spread(join.right(), key.right()));
        share =
            Math.min(share, JoinRows.matchedShare(estimator.rows(join.right()), List.of(sides), 1));
      }
    }
    return share;
  }

  /** Whether the column comes from the rows that a scan pushes through the plan. */
  private static boolean isScanned(Plan plan, Column column) {
    return switch (plan) {
      case Plan.Scan scan -> scan.outputs().contains(column);
      case Plan.Filter filter -> isScanned(filter.input(), column);
      case Plan.Project project ->
          Projections.definitions(project).getOrDefault(column, column) instanceof Column source
              && isScanned(project.input(), source);
      default -> false;
    };
  }

  /** One NULL on the right changes the mark of every left row. */
  private boolean canHash() {
    return !join.keys().isEmpty() && join.kind() != JoinKind.NULL_AWARE_MARK;
  }

  /** All keys, or some by which a side is partitioned already. */
  private Set<List<Plan.JoinKey>> hashKeyChoices() {
    Set<List<Plan.JoinKey>> choices = new LinkedHashSet<>(List.of(join.keys()));
    for (Placed side : Iterables.concat(lefts, rights)) {
      List<Set<Column>> present = side.distribution().keys();
      if (!present.isEmpty()) {
        List<Plan.JoinKey> keys = new ArrayList<>();
        for (Set<Column> holders : present) {
          join.keys().stream()
              .filter(key -> holders.contains(key.left()) || holders.contains(key.right()))
              .findFirst()
              .ifPresent(keys::add);
        }
        if (keys.size() == present.size()) {
          choices.add(keys);
        }
      }
    }
    return choices;
  }

  private Placed hashed(Placed left, Placed right) {
    Distribution distribution =
        switch (join.kind()) {
          case FULL -> Distribution.SCATTERED;
          case RIGHT, RIGHT_SEMI, RIGHT_ANTI, RIGHT_MARK -> right.distribution();
          case INNER, LEFT, SEMI, ANTI, MARK, NULL_AWARE_MARK -> left.distribution();
        };
    return joined(left, right, distribution);
  }

  /** What a hint on either side asks for; nothing if there is none, or if it cannot be followed. */
  private List<Placed> hinted() {
    Hints.Motion.Kind onLeft = hintFor(join.left());
    Hints.Motion.Kind onRight = hintFor(join.right());
    if (onRight == Hints.Motion.Kind.BROADCAST) {
      return withWholeRight(Placed.cheapest(Motions.movable(rights).map(motions::broadcast)));
    } else if (onLeft == Hints.Motion.Kind.BROADCAST) {
      return withWholeLeft(Placed.cheapest(Motions.movable(lefts).map(motions::broadcast)));
    } else if ((onLeft == null && onRight == null) || !canHash()) {
      return List.of();
    }
    return List.of(
        hashed(
            redistributed(lefts, leftOf(join.keys()), onLeft != null),
            redistributed(rights, rightOf(join.keys()), onRight != null)));
  }

  private Placed redistributed(List<Placed> ways, List<Column> keys, boolean forced) {
    return forced
        ? Placed.cheapest(Motions.movable(ways).map(way -> motions.hash(way, keys)))
        : motions.toHomeOf(ways, keys);
  }

  private Hints.Motion.@Nullable Kind hintFor(Plan side) {
    Hints hints = planning.environment().hints();
    Set<String> aliases = hints.motions().isEmpty() ? Set.of() : Estimator.aliases(side);
    return aliases.size() == 1 ? hints.motionOf(aliases.iterator().next()).orElse(null) : null;
  }

  private Placed joined(Placed left, Placed right, Distribution distribution) {
    Plan plan = Plans.withInputs(join, List.of(left.plan(), right.plan()));
    double rows = planning.estimator().rows(join);
    double building = Costs.building(right.rows());
    double scanning = Costs.filtering(left.rows());
    double matching =
        Costs.join(!join.keys().isEmpty(), left.rows(), right.rows(), rows) - building - scanning;
    double work =
        motions.share(right.distribution(), building)
            + motions.share(left.distribution(), scanning)
            + motions.share(distribution, matching);
    Distribution delivered =
        join.kind() == JoinKind.INNER ? distribution.renamed(this::withPartners) : distribution;
    return new Placed(plan, delivered, rows, left.cost() + right.cost() + work);
  }

  private List<Column> withPartners(Column column) {
    List<Column> equal = new ArrayList<>(List.of(column));
    for (Plan.JoinKey key : join.keys()) {
      if (key.left().equals(column) || key.right().equals(column)) {
        Collections.addAll(equal, key.left(), key.right());
      }
    }
    return equal;
  }

  private static List<Column> leftOf(List<Plan.JoinKey> keys) {
    return Plans.map(keys, Plan.JoinKey::left);
  }

  private static List<Column> rightOf(List<Plan.JoinKey> keys) {
    return Plans.map(keys, Plan.JoinKey::right);
  }
}
