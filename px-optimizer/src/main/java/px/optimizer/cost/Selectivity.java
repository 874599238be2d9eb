package px.optimizer.cost;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import px.catalog.Statistics;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;

/** The share of rows for which a condition is true. */
public final class Selectivity {
  private static final double INEQUALITY = 1.0 / 3;
  private static final double PATTERN = 0.1;
  private static final double UNKNOWN = 0.3;
  private static final double LEAST = 1e-9;
  private static final double NARROWEST_RANGE = 0.0005;

  private final Function<Expr, Spread> spreads;

  public Selectivity(Function<Expr, Spread> spreads) {
    this.spreads = spreads;
  }

  public double of(Expr condition) {
    double share =
        switch (condition) {
          case Expr.Const constant -> constant.equals(Exprs.TRUE) ? 1 : 0;
          case Expr.And(List<Expr> terms) -> ofAll(terms);
          case Expr.Or(List<Expr> terms) ->
              1 - terms.stream().mapToDouble(term -> 1 - of(term)).reduce(1, (a, b) -> a * b);
          case Expr.Not(Expr operand) -> 1 - of(operand);
          case Expr.IsNull(Expr operand) -> spreads.apply(operand).nullFraction();
          case Expr.Compare compare -> ofComparison(compare);
          case Expr.InList in -> ofList(in);
          case Expr.Call call -> ofCall(call);
          case Column column -> equalShare(column, Exprs.TRUE);
          default -> UNKNOWN;
        };
    return Double.isNaN(share) ? UNKNOWN : Math.clamp(share, LEAST, 1);
  }

  /** Terms count as independent, but for two that bound one value from both sides. */
  private double ofAll(List<Expr> terms) {
    double share = 1;
    Map<Expr, double[]> ranges = new HashMap<>();
    for (Expr term : terms) {
      if (term instanceof Expr.Compare(Comparison operator, Expr value, Expr.Const _)
          && operator.needsOrder()
          && spreads.apply(value).statistics() != null) {
        double[] ends = ranges.computeIfAbsent(value, _ -> new double[] {1, 1});
        int end = isLess(operator) ? 1 : 0;
        ends[end] = Math.min(ends[end], of(term));
      } else {
        share *= of(term);
      }
    }
    for (Map.Entry<Expr, double[]> range : ranges.entrySet()) {
      double[] ends = range.getValue();
      double nulls =
          Math.max(ends[0], ends[1]) < 1 ? spreads.apply(range.getKey()).nullFraction() : 0;
      share *= Math.max(ends[0] + ends[1] - 1 + nulls, NARROWEST_RANGE * ends[0] * ends[1]);
    }
    return share;
  }

  private double ofComparison(Expr.Compare compare) {
    Expr left = compare.left();
    Expr right = compare.right();
    return switch (compare.operator()) {
      case EQUAL, NOT_DISTINCT -> equalShare(left, right);
      case NOT_EQUAL -> 1 - equalShare(left, right) - spreads.apply(left).nullFraction();
      case DISTINCT -> 1 - equalShare(left, right);
      case LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
          orderedShare(compare.operator(), left, right);
    };
  }

  private double equalShare(Expr left, Expr right) {
    Spread spread = spreads.apply(left);
    Statistics.ColumnStatistics statistics = spread.statistics();
    if (statistics != null && right instanceof Expr.Const(_, String text) && text != null) {
      return Histogram.equalShare(spread, statistics, left.type(), text);
    }
    return (1 - spread.nullFraction()) / Math.max(spread.domain(), spreads.apply(right).domain());
  }

  private double orderedShare(Comparison operator, Expr left, Expr right) {
    Statistics.ColumnStatistics statistics = spreads.apply(left).statistics();
    if (statistics == null || !(right instanceof Expr.Const(_, String text)) || text == null) {
      return INEQUALITY;
    }
    boolean inclusive = operator == Comparison.LESS_OR_EQUAL || operator == Comparison.GREATER;
    double below = Histogram.shareBelow(statistics, left.type(), text, inclusive);
    // Rows past the histogram's end may have come since ANALYZE ran.
    return Math.max(
        isLess(operator) ? below : 1 - statistics.nullFraction() - below, NARROWEST_RANGE);
  }

  private double ofList(Expr.InList in) {
    List<Expr.Const> constants = in.constants();
    if (constants.size() > 20) {
      return constants.size() / spreads.apply(in.value()).domain();
    }
    return constants.stream().mapToDouble(constant -> equalShare(in.value(), constant)).sum();
  }

  private double ofCall(Expr.Call call) {
    String operator = Objects.requireNonNullElse(call.routine().operator(), "");
    boolean negated = operator.startsWith("!~");
    if (!negated && !operator.startsWith("~")) {
      return UNKNOWN;
    }
    Statistics.ColumnStatistics statistics =
        spreads.apply(call.arguments().getFirst()).statistics();
    double matching =
        statistics != null
                && operator.endsWith("~~")
                && call.arguments().getLast() instanceof Expr.Const(_, String pattern)
                && pattern != null
            ? Histogram.share(statistics, resembling(pattern))
            : PATTERN;
    return negated ? 1 - matching : matching;
  }

  /** Close enough to LIKE for an estimate: the pattern's literal pieces occur in order. */
  private static Predicate<String> resembling(String pattern) {
    List<String> pieces = Splitter.on('%').splitToList(pattern.replace('_', '%'));
    return text -> {
      int from = pattern.startsWith("_") || text.startsWith(pieces.getFirst()) ? 0 : -1;
      for (int i = 0; i < pieces.size() && from >= 0; i++) {
        from = text.indexOf(pieces.get(i), from);
      }
      return from >= 0 && text.endsWith(pieces.getLast());
    };
  }

  private static boolean isLess(Comparison operator) {
    return operator == Comparison.LESS || operator == Comparison.LESS_OR_EQUAL;
  }
}
