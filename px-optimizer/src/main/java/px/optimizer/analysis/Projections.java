package px.optimizer.analysis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import px.plan.Column;
import px.plan.Columns;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Type;

/** Builds projections, and sees through them. */
public final class Projections {
  /** Inlining at each of many levels could otherwise double an expression every time. */
  private static final int LARGEST_INLINED = 300;

  private final Columns columns;
  private final Map<Expr, Column> computed = new LinkedHashMap<>();

  /** Collects expressions that an operator needs as columns. */
  public Projections(Columns columns) {
    this.columns = columns;
  }

  public Column columnFor(Expr expr) {
    return expr instanceof Column column
        ? column
        : computed.computeIfAbsent(expr, _ -> columns.create("expr", expr.type()));
  }

  /** The input, with the columns handed out so far. */
  public Plan over(Plan input) {
    List<Plan.Assignment> added = new ArrayList<>();
    computed.forEach((expr, column) -> added.add(new Plan.Assignment(column, expr)));
    return Plans.extend(input, added);
  }

  /** What the columns that a projection defines stand for. */
  public static Map<Column, Expr> definitions(Plan.Project project) {
    Map<Column, Expr> definitions = new HashMap<>();
    computedBy(project)
        .forEach(assignment -> definitions.put(assignment.column(), assignment.value()));
    return definitions;
  }

  /** Its assignments but those that pass a column through. */
  public static List<Plan.Assignment> computedBy(Plan.Project project) {
    List<Plan.Assignment> computed = new ArrayList<>(project.assignments());
    computed.removeIf(assignment -> assignment.column().equals(assignment.value()));
    return computed;
  }

  /** The expression over the projection's input, unless that makes it far larger. */
  public static Optional<Expr> inline(Expr expr, Map<Column, Expr> definitions) {
    if (definitions.isEmpty() || !Exprs.usesAny(expr, definitions.keySet())) {
      return Optional.of(expr);
    }
    Expr inlined = Exprs.substitute(expr, definitions);
    boolean small = expr instanceof Column || size(inlined) <= size(expr) + LARGEST_INLINED;
    return small ? Optional.of(inlined) : Optional.empty();
  }

  /** The projection, also passing these columns of its input through. */
  public static Plan.Project passing(Plan.Project project, Collection<Column> wanted) {
    Set<Column> present = new HashSet<>(project.outputs());
    List<Plan.Assignment> all = new ArrayList<>(project.assignments());
    wanted.stream()
        .filter(present::add)
        .forEach(column -> all.add(new Plan.Assignment(column, column)));
    return new Plan.Project(project.input(), all);
  }

  /** Gives a plan's outputs other identities, by position. */
  public static Plan.Project renamed(Plan input, List<Column> outputs) {
    List<Column> sources = input.outputs();
    return assigning(
        input,
        outputs,
        IntStream.range(0, outputs.size())
            .mapToObj(i -> retyped(sources.get(i), outputs.get(i).type()))
            .toList());
  }

  /** A column that can take the place of one of this type, which is of the same kind. */
  public static Expr retyped(Column column, Type type) {
    boolean alike =
        column.type().oid() == type.oid()
            && Objects.equals(column.type().collation(), type.collation());
    return alike ? column : new Expr.Relabel(column, type);
  }

  public static Plan.Project assigning(
      Plan input, List<Column> outputs, List<? extends Expr> values) {
    List<Plan.Assignment> assignments = new ArrayList<>();
    for (int i = 0; i < outputs.size(); i++) {
      assignments.add(new Plan.Assignment(outputs.get(i), values.get(i)));
    }
    return new Plan.Project(input, assignments);
  }

  /** Each of the first columns with its counterpart by position. */
  public static Map<Column, Column> byPosition(List<Column> from, List<Column> to) {
    Map<Column, Column> pairs = new HashMap<>();
    for (int i = 0; i < from.size(); i++) {
      pairs.put(from.get(i), to.get(i));
    }
    return pairs;
  }

  private static int size(Expr expr) {
    int size = 1;
    for (Expr child : Exprs.children(expr)) {
      size += size(child);
    }
    return size;
  }
}
