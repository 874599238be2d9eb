package px.executor.expression;

import px.executor.kernel.Conversions;
import px.executor.kernel.Kernels;
import px.executor.kernel.Site;
import px.executor.zone.Zones;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.SessionSettings;
import px.plan.Type;

/** Which expressions the engine computes, by the registry that the compiler asks. */
public final class NativeExpressions {
  private NativeExpressions() {}

  /** Whether there is a kernel for this one node, whatever its children need. */
  public static boolean include(Expr expr, SessionSettings settings) {
    return switch (expr) {
      case Column _, Expr.Const _, Expr.And _, Expr.Or _, Expr.Not _, Expr.IsNull _ -> true;
      case Expr.Case _, Expr.Coalesce _, Expr.Variance _, Expr.Raise _ -> true;
      case Expr.Call call -> Kernels.find(new Site(call, settings, unasked(settings))) != null;
      case Expr.Convert convert -> Conversions.find(convert, settings, unasked(settings)) != null;
      case Expr.Compare compare ->
          compares(compare.left().type(), compare.right().type(), compare.operator().needsOrder());
      case Expr.InList in ->
          in.constants().stream().allMatch(item -> compares(in.value().type(), item.type(), false));
      case Expr.Extreme extreme -> extreme.type().ordersNatively();
      case Expr.Relabel relabel -> keepsForm(relabel);
      case Expr.Sql _, Expr.Subquery _ -> false;
    };
  }

  private static boolean compares(Type left, Type right, boolean needsOrder) {
    if (!left.kind().sameFamily(right.kind())) {
      return Comparisons.isDateAgainstTimestamp(left.kind(), right.kind())
          || Comparisons.isDateAgainstTimestamp(right.kind(), left.kind());
    }
    return needsOrder
        ? left.ordersNatively() && right.ordersNatively()
        : left.equatesNatively() && right.equatesNatively();
  }

  /** An opaque value is its text, which another type may print differently. */
  static boolean keepsForm(Expr.Relabel relabel) {
    Type from = relabel.operand().type();
    Type to = relabel.type();
    if (from.kind() == Kind.OPAQUE || from.kind() == Kind.ENUM) {
      return from.oid() == to.oid();
    }
    return from.kind() == to.kind() || (from.kind().isText() && to.kind().isText());
  }

  private static Zones unasked(SessionSettings settings) {
    return new Zones(
        settings,
        () -> {
          throw new IllegalStateException("a kernel that was only looked up has run");
        });
  }
}
