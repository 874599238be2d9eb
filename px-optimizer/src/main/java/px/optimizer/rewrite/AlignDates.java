package px.optimizer.rewrite;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import px.optimizer.analysis.BuiltIns;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Type;

/**
 * Gives both sides of a comparison between a date and a timestamp one type. A constant takes that
 * of the other side, so that it can prune partitions and blocks: {@code d < '2024-03-01 12:00'} is
 * {@code d <= '2024-03-01'}. In an equality the date is cast, so that a join can hash it.
 */
final class AlignDates {
  /** Years BC, long years and the infinities are left as they are. */
  private static final Pattern ORDINARY = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)( [\\d:.]+)?");

  private static final String MIDNIGHT = " 00:00:00";

  private AlignDates() {}

  static Expr apply(Expr expr, BuiltIns builtIns) {
    return Exprs.any(expr, AlignDates::isMixed)
        ? Exprs.rewrite(expr, node -> isMixed(node) ? align((Expr.Compare) node, builtIns) : node)
        : expr;
  }

  private static boolean isMixed(Expr expr) {
    return expr instanceof Expr.Compare(_, Expr left, Expr right)
        && ((left.type().kind() == Kind.DATE && right.type().kind() == Kind.TIMESTAMP)
            || (left.type().kind() == Kind.TIMESTAMP && right.type().kind() == Kind.DATE));
  }

  private static Expr align(Expr.Compare compare, BuiltIns builtIns) {
    Comparison operator = compare.operator();
    if (compare.right() instanceof Expr.Const constant) {
      Matcher parts = ORDINARY.matcher(String.valueOf(constant.text()));
      return parts.matches()
          ? withConstant(
              compare, parts.group(1), Objects.requireNonNullElse(parts.group(2), MIDNIGHT))
          : compare;
    }
    return operator == Comparison.EQUAL
        ? Exprs.mapChildren(compare, side -> builtIns.cast(side, Type.TIMESTAMP))
        : compare;
  }

  private static Expr withConstant(Expr.Compare compare, String day, String time) {
    Expr value = compare.left();
    if (value.type().kind() == Kind.TIMESTAMP) {
      return new Expr.Compare(
          compare.operator(), value, new Expr.Const(Type.TIMESTAMP, day + time));
    }
    Expr date = new Expr.Const(Type.DATE, day);
    if (time.equals(MIDNIGHT)) {
      return new Expr.Compare(compare.operator(), value, date);
    }
    return switch (compare.operator()) {
      case LESS, LESS_OR_EQUAL -> new Expr.Compare(Comparison.LESS_OR_EQUAL, value, date);
      case GREATER, GREATER_OR_EQUAL -> new Expr.Compare(Comparison.GREATER, value, date);
      case EQUAL, NOT_EQUAL, DISTINCT, NOT_DISTINCT -> compare;
    };
  }
}
