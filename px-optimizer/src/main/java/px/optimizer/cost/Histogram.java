package px.optimizer.cost;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Doubles;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import px.catalog.Statistics;
import px.optimizer.analysis.Constants;
import px.plan.Type;

/** Reads the common values and the histogram that ANALYZE keeps of a column. */
final class Histogram {
  /** By the identity of a list of texts, which lives as long as the catalog keeps it. */
  private static final Cache<List<String>, double[]> POSITIONS =
      CacheBuilder.newBuilder().weakKeys().build();

  private Histogram() {}

  /** The share of rows that equal a value. */
  static double equalShare(
      Spread spread, Statistics.ColumnStatistics statistics, Type type, String value) {
    List<String> common = statistics.commonValues();
    int found =
        Constants.hasPosition(type.kind())
            ? Doubles.indexOf(positions(common, type), Constants.position(type, value))
            : Iterables.indexOf(common, text -> text.stripTrailing().equals(value.stripTrailing()));
    return found >= 0
        ? statistics.commonFrequencies().get(found)
        : uncommonShare(statistics) / Math.max(1, spread.domain() - common.size());
  }

  /** The share of rows below a value, or not above it. */
  static double shareBelow(
      Statistics.ColumnStatistics statistics, Type type, String value, boolean inclusive) {
    int bound = inclusive ? 1 : 0;
    if (!Constants.hasPosition(type.kind())) {
      return share(statistics, text -> text.compareTo(value) < bound);
    }
    double position = Constants.position(type, value);
    double[] common = positions(statistics.commonValues(), type);
    double share =
        uncommonShare(statistics) * interpolate(positions(statistics.histogram(), type), position);
    for (int i = 0; i < common.length; i++) {
      share +=
          Double.compare(common[i], position) < bound ? statistics.commonFrequencies().get(i) : 0;
    }
    return share;
  }

  private static double interpolate(double[] bounds, double position) {
    if (bounds.length < 2) {
      return 0.5;
    }
    int found = Arrays.binarySearch(bounds, position);
    int next = found >= 0 ? found : -found - 1;
    if (next == 0 || next == bounds.length) {
      return next == 0 ? 0 : 1;
    }
    double within = (position - bounds[next - 1]) / (bounds[next] - bounds[next - 1]);
    return (next - 1 + (Double.isFinite(within) ? within : 0.5)) / (bounds.length - 1);
  }

  private static double[] positions(List<String> texts, Type type) {
    return POSITIONS
        .asMap()
        .computeIfAbsent(
            texts,
            _ -> texts.stream().mapToDouble(text -> Constants.position(type, text)).toArray());
  }

  /** The share of rows that pass a test, taking the histogram's bounds as a sample. */
  static double share(Statistics.ColumnStatistics statistics, Predicate<String> test) {
    List<String> sample = statistics.histogram();
    double passed = (double) sample.stream().filter(test).count();
    double sampled =
        Math.clamp(passed, 0.3, Math.max(0.3, sample.size() - 0.3)) / Math.max(1, sample.size());
    return commonShare(statistics, test) + uncommonShare(statistics) * sampled;
  }

  private static double commonShare(
      Statistics.ColumnStatistics statistics, Predicate<String> test) {
    double share = 0;
    for (int i = 0; i < statistics.commonValues().size(); i++) {
      if (test.test(statistics.commonValues().get(i))) {
        share += statistics.commonFrequencies().get(i);
      }
    }
    return share;
  }

  private static double uncommonShare(Statistics.ColumnStatistics statistics) {
    return Math.max(0, 1 - statistics.nullFraction() - commonShare(statistics, _ -> true));
  }
}
