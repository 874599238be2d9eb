package px.optimizer.bind;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.catalog.PgFunction;
import px.catalog.Unsupported;
import px.parser.tree.Expression;
import px.parser.tree.FromItem;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Type;

/** Binds a function in FROM. */
final class TableFunctions {
  private final Binding binding;
  private final FromItem.Functions item;
  private final Expression call;

  private TableFunctions(Binding binding, FromItem.Functions item) {
    this.binding = binding;
    this.item = item;
    this.call = item.calls().getFirst();
  }

  static From bind(Binding binding, FromItem.Functions item, Scope scope) {
    if (item.calls().size() > 1 || item.definesColumns()) {
      throw new Unsupported("px supports neither ROWS FROM lists nor column definition lists");
    }
    return new TableFunctions(binding, item).bind(new ExpressionBinder(binding, scope, null));
  }

  private From bind(ExpressionBinder binder) {
    if (call instanceof Expression.Call function) {
      Functions.Use use = CallBinder.use(binder, function);
      if (binding.functions.asCast(use, binder.searchPath()).isEmpty()) {
        Functions.Resolved resolved = binding.functions.resolve(use, binder.searchPath());
        if (resolved.function().returnsSet()) {
          return rows(resolved);
        }
      }
    }
    Projection row = new Projection(binding, From.oneRow());
    List<Column> columns = new ArrayList<>(List.of(row.copy(binder.value(call), scalarName())));
    if (item.ordinality()) {
      columns.add(row.copy(Exprs.bigint(1), "ordinality"));
    }
    return from(row.plan(), columns);
  }

  private From rows(Functions.Resolved resolved) {
    Collations.Derived collation = binding.collations.derive(resolved.arguments());
    List<Column> results = new ArrayList<>();
    for (PgFunction.Output output : resolved.function().outputs()) {
      Type type = binding.types.of(resolved.polymorphism().resolve(output.type()));
      boolean alone = resolved.function().outputs().size() == 1;
      results.add(binding.columns.create(output.name(), alone ? collation.applyTo(type) : type));
    }
    if (results.isEmpty()) {
      Type type = collation.applyTo(binding.functions.resultType(resolved));
      results.add(binding.columns.create(scalarName(), type));
    }
    Expr.Call function =
        binding.routines.call(resolved.routine(), resolved.arguments(), results.getFirst().type());
    Column ordinality = item.ordinality() ? binding.columns.create("ordinality", Type.INT8) : null;
    Plan plan = generate(binding, From.oneRow(), function, results, ordinality);
    return from(plan, plan.outputs());
  }

  /**
   * The rows of a set-returning call, which runs on the workers even if its arguments are fixed.
   */
  static Plan generate(
      Binding binding,
      Plan input,
      Expr.Call call,
      List<Column> results,
      @Nullable Column ordinality) {
    Routines.requireRunsOnWorkers(call.routine());
    Expr.Call folded = (Expr.Call) Exprs.mapChildren(call, binding.constants::fold);
    return new Plan.Generate(input, folded, List.copyOf(results), ordinality, false);
  }

  private String scalarName() {
    FromItem.Alias alias = item.alias();
    return alias == null ? OutputNames.of(call, Map.of()) : alias.name();
  }

  private From from(Plan plan, List<Column> columns) {
    if (binding.types.isComposite(columns.getFirst().type())) {
      throw new Unsupported("a function in FROM returns a composite type");
    }
    List<Source.Item> items = Source.items(columns.stream().map(Column::name).toList(), columns);
    Source source = Source.named(OutputNames.of(call, Map.of()), "", items, false, item.alias());
    return From.of(source, plan, From.Order.NONE);
  }
}
