package px.executor.scan;

import java.util.List;
import java.util.Optional;
import px.executor.expression.WordRange;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plans;

/**
 * Comparisons of one column with constants, which together keep an interval of its words.
 *
 * @param bounds each with the column on the left
 */
record Range(Column column, List<Expr.Compare> bounds) {
  /** Not of floats, whose stored words are not in their order. */
  static Optional<Range> of(Expr term) {
    Expr.Compare bound = WordRange.asBound(term);
    return bound != null && bound.left() instanceof Column column && !column.type().kind().isFloat()
        ? Optional.of(new Range(column, List.of(bound)))
        : Optional.empty();
  }

  Range and(Range other) {
    return new Range(column, Plans.concat(bounds, other.bounds));
  }

  Expr condition() {
    return Exprs.and(bounds);
  }

  /** For words that are the column's values times ten to the scale. */
  WordRange words(int scale) {
    return WordRange.of(bounds, scale);
  }
}
