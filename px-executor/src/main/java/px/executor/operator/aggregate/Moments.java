package px.executor.operator.aggregate;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.executor.rows.Channels;
import px.executor.rows.Rows;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Routine;

/**
 * The statistical aggregates of floats, by the Youngs-Cramer recurrence that PostgreSQL uses, so
 * that the same rows in the same order give the same bits.
 */
final class Moments {
  private double count;
  private double sumX;
  private double sumY;

  // Sums of products of distances from the means.
  private double xx;
  private double yy;
  private double xy;

  /** How one aggregate follows from the moments; null stands for NULL. */
  private interface Formula {
    @Nullable Double of(Moments m);
  }

  private static final Map<String, Formula> FORMULAS =
      Map.ofEntries(
          Map.entry("var_pop", m -> m.xx / m.count),
          Map.entry("var_samp", m -> m.ofSample(m.xx / (m.count - 1))),
          Map.entry("variance", m -> m.ofSample(m.xx / (m.count - 1))),
          Map.entry("stddev_pop", m -> Math.sqrt(m.xx / m.count)),
          Map.entry("stddev_samp", m -> m.ofSample(Math.sqrt(m.xx / (m.count - 1)))),
          Map.entry("stddev", m -> m.ofSample(Math.sqrt(m.xx / (m.count - 1)))),
          Map.entry("covar_pop", m -> m.xy / m.count),
          Map.entry("covar_samp", m -> m.ofSample(m.xy / (m.count - 1))),
          Map.entry("corr", m -> m.xx == 0 || m.yy == 0 ? null : m.xy / Math.sqrt(m.xx * m.yy)),
          Map.entry("regr_avgx", m -> m.sumX / m.count),
          Map.entry("regr_avgy", m -> m.sumY / m.count),
          Map.entry("regr_sxx", m -> m.xx),
          Map.entry("regr_syy", m -> m.yy),
          Map.entry("regr_sxy", m -> m.xy),
          Map.entry("regr_slope", m -> m.xx == 0 ? null : m.xy / m.xx),
          Map.entry(
              "regr_intercept", m -> m.xx == 0 ? null : (m.sumY - m.sumX * m.xy / m.xx) / m.count),
          Map.entry(
              "regr_r2",
              m -> m.xx == 0 ? null : (Double) (m.yy == 0 ? 1 : m.xy * m.xy / (m.xx * m.yy))));

  /**
   * The call's results; null if it is no such aggregate, or if an overflow or a NaN leaves it to
   * PostgreSQL.
   */
  static @Nullable Vector evaluate(
      AggregateCall call, List<Column> layout, Rows rows, int[] groups, int groupCount) {
    Routine routine = call.routine();
    Formula formula = routine == null ? null : FORMULAS.get(routine.name());
    if (formula == null
        || call.distinct()
        || !call.order().isEmpty()
        || !call.arguments().stream().allMatch(argument -> argument.type().kind().isFloat())) {
      return null;
    }
    Vector ys = new Argument(call, layout).of(rows);
    Vector xs = rows.vector(Channels.of(call.arguments().getLast(), layout));
    boolean paired = call.arguments().size() > 1;
    List<Moments> all = Stream.generate(Moments::new).limit(groupCount).toList();
    for (int row = 0; row < rows.size(); row++) {
      if (!xs.isNull(row) && !ys.isNull(row)) {
        all.get(groups[row]).add(xs.asDouble(row), ys.asDouble(row), paired);
      }
    }
    var results = new VectorBuilder(Kind.FLOAT8);
    for (Moments moments : all) {
      if (!Double.isFinite(moments.sumX + moments.sumY + moments.xx * moments.yy + moments.xy)) {
        return null;
      }
      Double result = moments.count == 0 ? null : formula.of(moments);
      if (result == null) {
        results.appendNull();
      } else {
        results.appendWord(Double.doubleToRawLongBits(result));
      }
    }
    return results.build();
  }

  private void add(double x, double y, boolean paired) {
    count++;
    sumX += x;
    sumY += y;
    if (count > 1) {
      double dx = x * count - sumX;
      double dy = y * count - sumY;
      double scale = 1 / (count * (count - 1));
      // PostgreSQL divides for one variable and multiplies for two, which round differently.
      xx += paired ? dx * dx * scale : dx * dx / (count * (count - 1));
      yy += dy * dy * scale;
      xy += dx * dy * scale;
    }
  }

  private @Nullable Double ofSample(double value) {
    return count > 1 ? value : null;
  }
}
