package px.optimizer.bind;

import java.util.ArrayList;
import java.util.List;
import px.catalog.Unsupported;
import px.parser.tree.Query;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Type;

/**
 * Binds UNION, INTERSECT and EXCEPT. The last two count each distinct row's copies on either side,
 * which unlike a join takes NULLs as equal and needs the rows moved once.
 */
final class SetOperations {
  private final Binding binding;

  SetOperations(Binding binding) {
    this.binding = binding;
  }

  Result bind(Query.SetOperation operation, Scope scope) {
    Result left = QueryBinder.bind(binding, operation.left(), scope);
    Result right = QueryBinder.bind(binding, operation.right(), scope);
    if (left.columns().isEmpty()) {
      throw new Unsupported("a set operation has no columns");
    }
    Projection first = new Projection(binding, left.plan());
    Projection second = new Projection(binding, right.plan());
    List<Column> columns = new ArrayList<>();
    for (String name : left.names()) {
      int at = columns.size();
      List<Expr> sides = binding.coercions.toCommonType(List.of(value(left, at), value(right, at)));
      Collations.Derived collation = binding.collations.derive(sides);
      columns.add(
          binding.columns.create(name, collation.applyTo(binding.coercions.sharedType(sides))));
      add(first, sides.getFirst(), name);
      add(second, sides.getLast(), name);
    }
    List<Column> outputs = List.copyOf(columns);
    if (operation.operator() != Query.SetOperator.UNION) {
      return new Result(byCounts(operation, first, second, outputs), outputs, left.names());
    }
    Plan all = new Plan.Append(List.of(first.plan(), second.plan()), outputs);
    return new Result(
        operation.all()
            ? all
            : new Plan.Aggregate(all, outputs, List.of(), Plan.Aggregate.Step.SINGLE),
        outputs,
        left.names());
  }

  private static Expr value(Result side, int position) {
    Column column = side.columns().get(position);
    return side.literals().getOrDefault(column, column);
  }

  /** Adds an output even where an earlier one has the same value. */
  private static void add(Projection side, Expr value, String name) {
    if (value instanceof Column) {
      side.column(value, name);
    } else {
      side.copy(value, name);
    }
  }

  private Plan byCounts(
      Query.SetOperation operation, Projection first, Projection second, List<Column> keys) {
    List<Column> outputs = new ArrayList<>(keys);
    List<AggregateCall> counts = new ArrayList<>();
    for (String side : List.of("left", "right")) {
      boolean left = counts.isEmpty();
      first.copy(left ? Exprs.TRUE : Exprs.nullOf(Type.BOOL), side);
      second.copy(left ? Exprs.nullOf(Type.BOOL) : Exprs.TRUE, side);
      outputs.add(binding.columns.create(side, Type.BOOL));
      Column count = binding.columns.create("count(" + side + ")", Type.INT8);
      counts.add(AggregateCall.of(count, AggregateCall.Function.COUNT, outputs.getLast()));
    }
    Plan groups =
        new Plan.Aggregate(
            new Plan.Append(List.of(first.plan(), second.plan()), List.copyOf(outputs)),
            keys,
            List.copyOf(counts),
            Plan.Aggregate.Step.SINGLE);
    Column inLeft = counts.getFirst().output();
    Column inRight = counts.getLast().output();
    boolean intersect = operation.operator() == Query.SetOperator.INTERSECT;
    Expr both = new Expr.Extreme(false, List.of(inLeft, inRight), Type.INT8);
    if (!operation.all()) {
      Expr kept =
          intersect
              ? new Expr.Compare(Comparison.GREATER, both, Exprs.bigint(0))
              : new Expr.Compare(Comparison.EQUAL, inRight, Exprs.bigint(0));
      return Projection.only(new Plan.Filter(groups, kept), keys);
    }
    Expr copies = intersect ? both : binding.operators.builtIn("-", inLeft, inRight);
    Expr.Call series =
        binding.functions.builtIn("generate_series", List.of(Exprs.bigint(1), copies));
    List<Column> copy = List.of(binding.columns.create("copy", Type.INT8));
    return Projection.only(TableFunctions.generate(binding, groups, series, copy, null), keys);
  }
}
