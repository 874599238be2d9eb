package px.optimizer.join;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Subqueries;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Joins that may be done in any order, taken apart. A set of relations is a bit mask.
 *
 * <p>The right side of a left, semi, anti or mark join is one <em>attached</em> relation. It can be
 * joined, in its own way, to any set that has the relations which its condition uses.
 */
final class JoinGraph {
  static final int MOST_RELATIONS = Long.SIZE - 1;

  private final List<Plan> relations = new ArrayList<>();
  private final Map<Column, Integer> owners = new HashMap<>();
  private final Map<Long, Attachment> attachments = new HashMap<>();
  private final List<Expr> pending = new ArrayList<>();
  private final List<Condition> conditions = new ArrayList<>();
  private final List<List<Column>> classes = new ArrayList<>();

  /** The join that brings in an attached relation, and the relations that must come first. */
  record Attachment(Plan.Join join, long required) {}

  /** A condition, other than an equality of columns, and the relations that it uses. */
  record Condition(Expr expr, long relations) {}

  /** Takes a function that plans each of the relations. */
  JoinGraph(Plan root, UnaryOperator<Plan> planner) {
    add(root, planner);
    pending.forEach(this::classify);
    classes.forEach(this::keepOnePerRelation);
  }

  static boolean isReorderable(Plan plan) {
    return switch (plan) {
      case Plan.Join join -> join.kind() != JoinKind.FULL;
      case Plan.Filter filter -> isReorderable(filter.input());
      default -> false;
    };
  }

  /** How many relations the graph of this plan would have. */
  static int size(Plan plan) {
    if (!isReorderable(plan)) {
      return 1;
    }
    return plan instanceof Plan.Join join
        ? size(join.left()) + (join.kind() == JoinKind.INNER ? size(join.right()) : 1)
        : size(Plans.inputs(plan).getFirst());
  }

  List<Plan> relations() {
    return relations;
  }

  List<Condition> conditions() {
    return conditions;
  }

  /** Each lists columns that are equal, no two of one relation. */
  List<List<Column>> classes() {
    return classes;
  }

  /** Null unless the set is one attached relation. */
  @Nullable Attachment attachment(long set) {
    return attachments.isEmpty() ? null : attachments.get(set);
  }

  int owner(Column column) {
    return Objects.requireNonNull(owners.get(column), column::toString);
  }

  long relationsOf(Collection<Column> columns) {
    long set = 0;
    for (Column column : columns) {
      set |= 1L << owner(column);
    }
    return set;
  }

  /** The sets of relations that some condition ties together. */
  List<Long> edges() {
    List<Long> edges = new ArrayList<>(Plans.map(conditions, Condition::relations));
    classes.forEach(members -> edges.add(relationsOf(members)));
    attachments.forEach((set, attachment) -> edges.add(set | attachment.required()));
    return edges;
  }

  private void add(Plan plan, UnaryOperator<Plan> planner) {
    if (!isReorderable(plan)) {
      addRelation(planner.apply(plan));
    } else if (plan instanceof Plan.Filter filter) {
      add(filter.input(), planner);
      pending.addAll(Exprs.conjuncts(filter.condition()));
    } else if (plan instanceof Plan.Join join) {
      long first = 1L << relations.size();
      add(join.left(), planner);
      if (join.kind() == JoinKind.INNER) {
        add(join.right(), planner);
        pending.addAll(Exprs.conjuncts(join.condition()));
      } else {
        attach(join, planner.apply(join.right()), first);
      }
    }
  }

  private void attach(Plan.Join join, Plan right, long firstOnLeft) {
    long self = 1L << relations.size();
    if (join.mark() != null) {
      owners.put(join.mark(), relations.size());
    }
    addRelation(right);
    long required = relationsOf(Subqueries.readBy(join)) & ~self;
    attachments.put(self, new Attachment(join, required == 0 ? firstOnLeft : required));
  }

  private void addRelation(Plan relation) {
    relation.outputs().forEach(column -> owners.put(column, relations.size()));
    relations.add(relation);
  }

  private void classify(Expr term) {
    long used = Math.max(1, relationsOf(Exprs.columns(term)));
    boolean attached = attachments.keySet().stream().anyMatch(set -> (set & used) != 0);
    if (!attached && Long.bitCount(used) == 1) {
      filter(Long.numberOfTrailingZeros(used), term);
    } else if (!attached
        && Equality.of(term).orElse(null)
            instanceof Equality(Column left, Column right, boolean nullsEqual)
        && !nullsEqual) {
      Set<Column> merged = new LinkedHashSet<>(List.of(left, right));
      for (List<Column> members : List.copyOf(classes)) {
        if (members.contains(left) || members.contains(right)) {
          merged.addAll(members);
          classes.remove(members);
        }
      }
      classes.add(new ArrayList<>(merged));
    } else {
      conditions.add(new Condition(term, used));
    }
  }

  private void keepOnePerRelation(List<Column> members) {
    Map<Integer, Column> first = new HashMap<>();
    for (Column member : List.copyOf(members)) {
      Column earlier = first.putIfAbsent(owner(member), member);
      if (earlier != null) {
        filter(owner(member), equal(earlier, member));
        members.remove(member);
      }
    }
  }

  /** Members may differ in their collations, which all compare bytes for equality. */
  static Expr equal(Column first, Column second) {
    Collation collation = first.type().collation();
    boolean alike = Objects.equals(collation, second.type().collation());
    return new Expr.Compare(
        Comparison.EQUAL,
        first,
        alike ? second : new Expr.Relabel(second, second.type().withCollation(collation)));
  }

  private void filter(int relation, Expr term) {
    relations.set(relation, new Plan.Filter(relations.get(relation), term));
  }
}
