package px.optimizer.bind;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import px.catalog.Unsupported;
import px.parser.tree.Expression;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.Type;

/** Builds and takes apart arrays, which the engine leaves to PostgreSQL. */
final class ArrayValues {
  private ArrayValues() {}

  /** {@code ARRAY[...]} of values of one type; arrays make an array with one more dimension. */
  static Expr of(Binding binding, List<Expr> elements) {
    int element = elements.getFirst().type().oid();
    int array = binding.types.elementOf(element) != 0 ? element : binding.types.arrayOf(element);
    Collations.Derived derived = binding.collations.derive(elements);
    List<String> fragments = new ArrayList<>(Collections.nCopies(elements.size() - 1, ", "));
    fragments.addFirst("ARRAY[");
    fragments.addLast("]");
    return binding.collations.mark(
        new Expr.Sql(
            List.copyOf(fragments),
            binding.collations.unify(elements, derived),
            derived.applyTo(binding.types.of(array))),
        derived);
  }

  /** Under a cast to an array type each element is cast, so they need no common type. */
  static Expr cast(ExpressionBinder binder, Expression.ArrayOf array, Type type) {
    Binding binding = binder.binding();
    if (array.elements().isEmpty()) {
      return new Expr.Const(type, "{}");
    }
    Type element = binding.types.of(binding.types.elementOf(type.oid())).withTypmod(type.typmod());
    List<Expr> elements = new ArrayList<>();
    for (Expression each : array.elements()) {
      if (each instanceof Expression.ArrayOf inner) {
        elements.add(cast(binder, inner, type));
      } else {
        Expr value = binder.bind(each);
        boolean nested = binding.types.elementOf(value.type().oid()) != 0;
        elements.add(binding.coercions.explicit(value, nested ? type : element));
      }
    }
    return of(binding, elements);
  }

  static Expr subscript(ExpressionBinder binder, Expression.Subscript subscript) {
    Binding binding = binder.binding();
    Expr array = binder.bind(subscript.value());
    boolean json = array.type().oid() == Oids.JSONB;
    int element = json ? Oids.JSONB : binding.types.elementOf(array.type().oid());
    if (element == 0) {
      throw new Unsupported("px takes subscripts only of arrays and jsonb");
    }
    List<String> fragments = new ArrayList<>(List.of(""));
    List<Expr> arguments = new ArrayList<>(List.of(array));
    String text = "";
    for (Expression.Index index : subscript.indexes()) {
      text += "[";
      for (boolean upper : List.of(false, true)) {
        Expression bound = upper ? index.upper() : index.lower();
        text += upper && index.slice() ? ":" : "";
        if (bound != null) {
          fragments.add(text);
          arguments.add(
              json
                  ? binder.value(bound)
                  : binding.coercions.assign(binder.bind(bound), Type.INT4.oid()));
          text = "";
        }
      }
      text += "]";
    }
    fragments.add(text);
    boolean slice = subscript.indexes().stream().anyMatch(Expression.Index::slice);
    return binding.collations.build(
        List.of(array),
        binding.types.of(slice ? array.type().oid() : element),
        type -> new Expr.Sql(List.copyOf(fragments), List.copyOf(arguments), type));
  }

  /** {@code ARRAY(query)} is {@code array_agg} of its rows, but empty where that is NULL. */
  static Expr collect(Binding binding, Result rows) {
    Functions.Resolved aggregate =
        binding.functions.resolve(
            Functions.Use.builtIn("array_agg", List.of(rows.onlyColumn())), Origin.BUILT_IN);
    Type type =
        binding.functions.resultType(aggregate).withCollation(rows.onlyColumn().type().collation());
    Column array = binding.columns.create("array", type);
    AggregateCall call =
        new AggregateCall(
            array,
            AggregateCall.Function.OTHER,
            aggregate.routine(),
            rows.columns(),
            false,
            null,
            rows.order(),
            false,
            List.of());
    Plan plan =
        new Plan.Aggregate(rows.plan(), List.of(), List.of(call), Plan.Aggregate.Step.SINGLE);
    return new Expr.Coalesce(
        List.of(
            new Expr.Subquery(Expr.Subquery.Form.SCALAR, plan, array, type),
            new Expr.Const(type, "{}")),
        type);
  }
}
