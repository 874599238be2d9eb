package px.optimizer.bind;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import px.parser.tree.Expression;
import px.parser.tree.Query;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.SortKey;
import px.plan.Type;
import px.plan.WindowCall;

/** Applies ORDER BY with LIMIT, OFFSET and WITH TIES. */
final class RowLimit {
  private final Binding binding;
  private final boolean withTies;
  private final long count;
  private final long offset;
  private final boolean fence;

  RowLimit(Binding binding, Query.Limit clause, Scope scope) {
    ExpressionBinder binder = new ExpressionBinder(binding, scope, null);
    this.binding = binding;
    this.withTies = clause.withTies();
    this.fence = clause.offset() != null;
    this.offset = rows(binder, clause.offset(), "OFFSET").orElse(0L);
    long wanted = rows(binder, clause.count(), "LIMIT").orElse(Plan.Limit.ALL);
    this.count = wanted >= Plan.Limit.ALL - offset ? Plan.Limit.ALL : wanted;
  }

  private static Optional<Long> rows(
      ExpressionBinder binder, @Nullable Expression count, String clause) {
    Binding binding = binder.binding();
    return count == null
        ? Optional.empty()
        : binding.constants.count(binding.coercions.assign(binder.bind(count), Oids.INT8), clause);
  }

  /** If the input is {@code sorted} by the keys already, it is not sorted again. */
  Plan apply(Plan input, List<SortKey> keys, boolean sorted) {
    boolean ties = withTies && count != 0 && count != Plan.Limit.ALL;
    Plan plan =
        ties
            ? firstRows(binding, input, List.of(), keys, WindowCall.Function.RANK, offset + count)
            : input;
    if (ties || !sorted) {
      plan = new Plan.Sort(plan, keys, Plan.Limit.ALL);
    }
    long most = ties ? Plan.Limit.ALL : count;
    // Even OFFSET 0 stays: users write it to keep conditions that can fail out of a subquery.
    return fence || most != Plan.Limit.ALL ? new Plan.Limit(plan, offset, most) : plan;
  }

  /** Keeps the rows of each partition whose number or rank is at most {@code last}. */
  static Plan firstRows(
      Binding binding,
      Plan input,
      List<Column> partition,
      List<SortKey> order,
      WindowCall.Function numbering,
      long last) {
    Column number = binding.columns.create(numbering.name().toLowerCase(Locale.ROOT), Type.INT8);
    WindowCall call =
        new WindowCall.BuiltIn(number, numbering, List.of(), WindowCall.Frame.DEFAULT);
    return new Plan.Filter(
        new Plan.Window(input, partition, order, List.of(call)),
        new Expr.Compare(Comparison.LESS_OR_EQUAL, number, Exprs.bigint(last)));
  }
}
