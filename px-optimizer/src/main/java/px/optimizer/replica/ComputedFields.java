package px.optimizer.replica;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.connect.Sql;
import px.optimizer.Planning;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Nulls;
import px.optimizer.analysis.Projections;
import px.optimizer.explain.Explain;
import px.optimizer.sql.ExprSql;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/** Has the scan that supplies an expression's columns compute it too, so that it is cached. */
final class ComputedFields {
  /** Reading a whole column for fewer rows than this, and than a fiftieth of it, does not pay. */
  private static final double FEW_ROWS = 2000;

  private final Planning planning;
  private final double askingRows;

  /** A plan that outputs the expression's value in a column. */
  record Supplied(Plan plan, Column column) {}

  /** Takes the number of rows for which the value is wanted. */
  ComputedFields(Planning planning, double askingRows) {
    this.planning = planning;
    this.askingRows = askingRows;
  }

  /** Null if no one scan supplies the expression's columns unchanged. */
  @Nullable Supplied supply(Plan plan, Expr expr) {
    return switch (plan) {
      case Plan.Scan scan -> read(scan, expr);
      case Plan.Project project -> {
        Expr inlined = Projections.inline(expr, Projections.definitions(project)).orElse(null);
        Supplied below =
            inlined == null || (Failures.canFail(inlined) && !Failures.canFail(expr))
                ? null
                : supply(project.input(), inlined);
        yield below == null
            ? null
            : new Supplied(
                Projections.passing(
                    new Plan.Project(below.plan, project.assignments()), List.of(below.column)),
                below.column);
      }
      case Plan.Join join -> {
        boolean strict = Nulls.propagates(expr, Exprs.columns(expr));
        Supplied left =
            strict || !join.kind().keepsUnmatchedRight() ? through(join, 0, expr) : null;
        yield left == null && (strict || !join.kind().keepsUnmatchedLeft())
            ? through(join, 1, expr)
            : left;
      }
      case Plan.Filter _, Plan.Sort _, Plan.Limit _, Plan.Window _, Plan.Generate _ ->
          through(plan, 0, expr);
      default -> null;
    };
  }

  /** From one input of an operator. */
  @Nullable Supplied through(Plan operator, int position, Expr expr) {
    List<Plan> inputs = new ArrayList<>(Plans.inputs(operator));
    Supplied below =
        Exprs.usesOnly(expr, inputs.get(position).outputs())
            ? supply(inputs.get(position), expr)
            : null;
    if (below == null) {
      return null;
    }
    inputs.set(position, below.plan);
    return new Supplied(Plans.withInputs(operator, inputs), below.column);
  }

  /**
   * A field is cached under its text and its table's fingerprint. That covers the types and
   * collations of the columns, but any other could be made anew under the same name.
   */
  private static boolean namesOtherObjects(Expr expr) {
    Set<Integer> covered = new HashSet<>();
    Exprs.columns(expr).forEach(column -> objectsOf(column).forEach(covered::add));
    return Exprs.any(
        expr,
        node -> objectsOf(node).anyMatch(oid -> !Catalog.isBuiltIn(oid) && !covered.contains(oid)));
  }

  private static Stream<Integer> objectsOf(Expr node) {
    Stream<Collation> collations =
        Stream.concat(
            Stream.ofNullable(node.type().collation()),
            Stream.ofNullable(node instanceof Expr.Call call ? call.collation() : null));
    return Stream.concat(Stream.of(node.type().oid()), collations.map(Collation::oid));
  }

  private @Nullable Supplied read(Plan.Scan scan, Expr expr) {
    boolean few =
        askingRows < FEW_ROWS && askingRows * 50 < planning.estimator().tables().rows(scan);
    if (few
        || Exprs.columns(expr).isEmpty()
        || namesOtherObjects(expr)
        || Exprs.any(expr, node -> node instanceof Expr.Raise || node instanceof Expr.Variance)) {
      return null;
    }
    Map<Column, String> sources = new HashMap<>();
    scan.fields()
        .forEach(f ->
            sources.put(
                f.column(), f.computed() ? "(" + f.source() + ")" : Sql.identifier(f.source())));
    String source =
        planning.environment().catalog().userNames().distinguished(ExprSql.text(expr, sources));
    List<Plan.Field> fields = new ArrayList<>(scan.fields());
    Plan.Field field =
        fields.stream()
            .filter(f -> f.computed() && f.source().equals(source))
            .findFirst()
            .orElse(null);
    if (field == null) {
      field =
          new Plan.Field(planning.columns().create(Explain.text(expr), expr.type()), source, true);
      fields.add(field);
      planning.estimator().standsFor(field.column(), expr, scan);
    }
    List<Column> outputs =
        Stream.concat(scan.outputs().stream(), Stream.of(field.column())).distinct().toList();
    return new Supplied(Plans.scanWith(scan, fields, scan.filter(), outputs), field.column());
  }
}
