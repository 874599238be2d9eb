package px.optimizer.cost;

import org.jspecify.annotations.Nullable;
import px.catalog.Statistics;
import px.plan.Type;

/**
 * How a column's values are spread.
 *
 * @param distinct how many values are present
 * @param domain how many there were before conditions on other columns thinned the rows out
 * @param width of a value, in bytes
 * @param source the table column that it comes from unchanged, if any
 */
public record Spread(
    double distinct, double domain, double nullFraction, double width, @Nullable Source source) {
  /**
   * A column of a scanned table.
   *
   * @param scan tells one scan's columns from another's
   * @param rows the whole table's
   */
  public record Source(int scan, double rows, Statistics.@Nullable ColumnStatistics statistics) {}

  static Spread of(double distinct, Type type) {
    return new Spread(distinct, distinct, 0, widthOf(type), null);
  }

  static double widthOf(Type type) {
    return switch (type.kind()) {
      case BOOL -> 1;
      case INT2 -> 2;
      case INT4, FLOAT4, DATE, ENUM -> 4;
      case INT8, FLOAT8, NUMERIC, TIME, TIMESTAMP, TIMESTAMPTZ -> 8;
      case INTERVAL, UUID -> 16;
      case TEXT, BPCHAR, BYTEA, OPAQUE -> 32;
    };
  }

  /** Among only so many rows. */
  Spread within(double rows) {
    return distinct <= rows ? this : new Spread(rows, domain, nullFraction, width, source);
  }

  /** After a condition on the column itself has kept this share of its values. */
  Spread narrowed(double share) {
    return new Spread(Math.max(1, distinct * share), Math.max(1, domain * share), 0, width, source);
  }

  Statistics.@Nullable ColumnStatistics statistics() {
    return source == null ? null : source.statistics();
  }
}
