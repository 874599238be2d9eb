package px.bench.client;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Doubles;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A query's rows as text, with NULL as the empty string.
 *
 * @param floatColumns which columns are floats, whose sums depend on the order of addition
 * @param notices what the server said on the way, such as why px fell back
 */
public record Answer(
    List<List<String>> rows, Set<Integer> floatColumns, double millis, List<String> notices) {
  private static final Comparator<Iterable<String>> ROW_ORDER =
      Comparators.lexicographical(Comparator.<String>naturalOrder());

  /** The first difference from PostgreSQL's answer, digit for digit, in any order of rows. */
  public Optional<String> differenceFrom(Answer expected) {
    return compare(
        expected,
        (column, a, b) -> a.equals(b) || (expected.floatColumns.contains(column) && close(a, b)));
  }

  /** The same for another database, which pads no strings and has its own rules for digits. */
  public Optional<String> roughDifferenceFrom(Answer expected) {
    return compare(expected, (_, a, b) -> a.strip().equals(b.strip()) || close(a, b));
  }

  private interface Agreement {
    boolean holds(int column, String a, String b);
  }

  private Optional<String> compare(Answer expected, Agreement agreement) {
    if (rows.size() != expected.rows.size()) {
      return Optional.of(
          "%d rows, and PostgreSQL has %d".formatted(rows.size(), expected.rows.size()));
    }
    return firstDifference(rows, expected.rows, agreement)
        .flatMap(_ -> firstDifference(sorted(rows), sorted(expected.rows), agreement));
  }

  private static Optional<String> firstDifference(
      List<List<String>> actual, List<List<String>> expected, Agreement agreement) {
    for (int i = 0; i < actual.size(); i++) {
      List<String> a = actual.get(i);
      List<String> b = expected.get(i);
      if (a.size() != b.size()
          || !IntStream.range(0, a.size())
              .allMatch(column -> agreement.holds(column, a.get(column), b.get(column)))) {
        return Optional.of("the row %s, where PostgreSQL has %s".formatted(a, b));
      }
    }
    return Optional.empty();
  }

  private static List<List<String>> sorted(List<List<String>> rows) {
    return rows.stream().sorted(ROW_ORDER).toList();
  }

  private static boolean close(String a, String b) {
    Double x = Doubles.tryParse(a);
    Double y = Doubles.tryParse(b);
    return x != null && y != null && Math.abs(x - y) <= 1e-6 * Math.max(Math.abs(x), Math.abs(y));
  }
}
