package px.optimizer.rewrite;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import px.catalog.PartitionBound;
import px.optimizer.analysis.Constants;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Nulls;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;

/**
 * Whether a row of one partition may meet a condition.
 *
 * @param siblings the bounds of all partitions of its parent, which define a default partition
 */
record BoundTest(Column key, PartitionBound bound, List<PartitionBound> siblings) {
  boolean mayMeet(Expr condition) {
    return switch (condition) {
      case Expr.And(List<Expr> terms) ->
          terms.stream().allMatch(this::mayMeet) && !siblingsCover(terms);
      case Expr.Or(List<Expr> terms) -> terms.stream().anyMatch(this::mayMeet);
      case Expr.IsNull(Expr value) when value.equals(key) ->
          bound instanceof PartitionBound.In in
              ? in.acceptsNull()
              : !(bound instanceof PartitionBound.Range);
      case Expr.InList in ->
          in.constants().stream()
              .anyMatch(
                  constant -> mayMeet(new Expr.Compare(Comparison.EQUAL, in.value(), constant)));
      case Expr.Compare(Comparison operator, Expr value, Expr.Const constant)
          when isComparable(operator, value, constant) ->
          mayMeet(operator, constant);
      default -> true;
    };
  }

  private boolean isComparable(Comparison operator, Expr value, Expr.Const constant) {
    return Equality.plain(value).equals(key)
        && Objects.equals(value.type().collation(), key.type().collation())
        && constant.text() != null
        && !Nulls.treatsNullAsValue(operator);
  }

  private boolean mayMeet(Comparison operator, Expr.Const constant) {
    return switch (bound) {
      case PartitionBound.In in ->
          in.values().stream().anyMatch(value -> test(value, operator, constant).orElse(true));
      case PartitionBound.Range range ->
          switch (operator) {
            case EQUAL ->
                mayMeet(Comparison.LESS_OR_EQUAL, constant)
                    && mayMeet(Comparison.GREATER_OR_EQUAL, constant);
            case LESS, LESS_OR_EQUAL -> may(range.from().getFirst(), operator, constant);
            // With more columns, rows whose first one equals the upper limit may still be inside.
            case GREATER, GREATER_OR_EQUAL ->
                may(
                    range.to().getFirst(),
                    range.to().size() > 1 ? operator : Comparison.GREATER,
                    constant);
            default -> true;
          };
      case PartitionBound.Default _ ->
          operator != Comparison.EQUAL
              || siblings.stream().noneMatch(s -> surelyHolds(s, constant));
      case PartitionBound.Hash _ -> true;
    };
  }

  /** Whether the terms confine the key to a stretch that other partitions take without a gap. */
  private boolean siblingsCover(List<Expr> terms) {
    if (!(bound instanceof PartitionBound.Default)) {
      return false;
    }
    Expr.Const from = null;
    Expr.Compare until = null;
    for (Expr term : terms) {
      if (term instanceof Expr.Compare compare
          && compare.right() instanceof Expr.Const constant
          && compare.operator().needsOrder()
          && isComparable(compare.operator(), compare.left(), constant)) {
        if (compare.operator() == Comparison.LESS
            || compare.operator() == Comparison.LESS_OR_EQUAL) {
          until = compare;
        } else {
          from = constant;
        }
      }
    }
    return from != null && until != null && covered(from, until);
  }

  private boolean covered(Expr.Const from, Expr.Compare until) {
    for (PartitionBound sibling : siblings) {
      if (sibling instanceof PartitionBound.Range range && surelyHolds(range, from)) {
        return !(range.to().getFirst() instanceof PartitionBound.Value(String end))
            || test(end, until.operator().negated(), (Expr.Const) until.right()).orElse(false)
            || covered(new Expr.Const(key.type(), end), until);
      }
    }
    return false;
  }

  private boolean surelyHolds(PartitionBound sibling, Expr.Const value) {
    return switch (sibling) {
      case PartitionBound.In in ->
          in.values().stream()
              .anyMatch(listed -> test(listed, Comparison.EQUAL, value).orElse(false));
      case PartitionBound.Range range ->
          range.from().size() == 1
              && !may(range.from().getFirst(), Comparison.GREATER, value)
              && !may(range.to().getFirst(), Comparison.LESS_OR_EQUAL, value);
      case PartitionBound.Default _, PartitionBound.Hash _ -> false;
    };
  }

  /** Whether {@code limit operator constant} may hold, for an operator that orders. */
  private boolean may(PartitionBound.Limit limit, Comparison operator, Expr.Const constant) {
    return switch (limit) {
      case PartitionBound.Value(String text) -> test(text, operator, constant).orElse(true);
      case PartitionBound.Unbounded end ->
          (end == PartitionBound.Unbounded.MINVALUE)
              == (operator == Comparison.LESS || operator == Comparison.LESS_OR_EQUAL);
    };
  }

  private Optional<Boolean> test(String value, Comparison operator, Expr.Const constant) {
    return Constants.test(operator, new Expr.Const(key.type(), value), constant);
  }
}
