package px.catalog;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What ANALYZE found in a table. Those of a partitioned table cover its partitions.
 *
 * @param rows {@code reltuples}; negative if the table was never analyzed or vacuumed
 * @param blocks {@code relpages}, the table's size when the rows were counted
 * @param columns by name; a column that was not analyzed is missing
 */
public record Statistics(double rows, long blocks, Map<String, ColumnStatistics> columns) {
  /**
   * A row of pg_stats. Values are PostgreSQL's text, in ISO style and UTC.
   *
   * @param distinct a count, or if negative a fraction of the rows; 0 if unknown
   */
  public record ColumnStatistics(
      double nullFraction,
      int width,
      double distinct,
      List<String> commonValues,
      List<Double> commonFrequencies,
      List<String> histogram) {}

  public Optional<ColumnStatistics> column(String name) {
    return Optional.ofNullable(columns.get(name));
  }
}
