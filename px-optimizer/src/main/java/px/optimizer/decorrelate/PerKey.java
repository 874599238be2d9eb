package px.optimizer.decorrelate;

import com.google.common.math.LongMath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import px.optimizer.analysis.Ordering;
import px.plan.Column;
import px.plan.Columns;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SortKey;
import px.plan.Type;

/** Runs a grouping, a window or a limit separately for each value of some further keys. */
final class PerKey {
  private PerKey() {}

  /** The order is that in which a limit counts its rows. */
  static Plan apply(
      Plan operator, Plan input, List<Column> keys, List<SortKey> order, Columns columns) {
    return switch (operator) {
      case Plan.Aggregate a ->
          new Plan.Aggregate(input, union(keys, a.keys()), a.calls(), a.step());
      case Plan.Window w ->
          new Plan.Window(input, union(keys, w.partition()), w.order(), w.calls());
      case Plan.Limit limit ->
          limit(limit, input, keys, order, columns.create("row_number", Type.INT8));
      default ->
          throw new IllegalArgumentException(operator.getClass().getSimpleName() + " has no keys");
    };
  }

  private static Plan limit(
      Plan.Limit limit, Plan input, List<Column> keys, List<SortKey> order, Column number) {
    List<Expr> bounds = new ArrayList<>();
    if (limit.offset() > 0) {
      bounds.add(new Expr.Compare(Comparison.GREATER, number, Exprs.bigint(limit.offset())));
    }
    if (limit.count() != Plan.Limit.ALL) {
      long last = LongMath.saturatedAdd(limit.offset(), limit.count());
      bounds.add(new Expr.Compare(Comparison.LESS_OR_EQUAL, number, Exprs.bigint(last)));
    }
    return bounds.isEmpty()
        ? input
        : Plans.filter(Ordering.numbered(input, keys, order, number), bounds);
  }

  private static List<Column> union(List<Column> first, List<Column> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
