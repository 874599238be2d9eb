package px.executor.replica;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import px.executor.replica.Inputs.Row;
import px.executor.vector.Vector;

/**
 * The rows of some vectors that differ in their text. That is finer than equality: 1.0 is not 1.00.
 *
 * @param numbers for each row of the vectors, its position in {@code rows}
 */
@SuppressWarnings("ArrayRecordComponent")
record Distinct(List<Row> rows, int[] numbers) {
  static Distinct of(Inputs inputs, List<Vector> vectors, int count) {
    List<Row> rows = new ArrayList<>();
    Map<Row, Integer> positions = new HashMap<>();
    int[] numbers = new int[count];
    int[] byCode = new int[recurringCodes(vectors, count)];
    Arrays.fill(byCode, -1);
    for (int row = 0; row < count; row++) {
      int code =
          byCode.length == 0 || vectors.getFirst().isNull(row) ? -1 : vectors.getFirst().code(row);
      if (code >= 0 && byCode[code] >= 0) {
        numbers[row] = byCode[code];
        continue;
      }
      numbers[row] =
          positions.computeIfAbsent(
              inputs.row(vectors, row),
              values -> {
                rows.add(inputs.kept(values));
                return rows.size() - 1;
              });
      if (code >= 0) {
        byCode[code] = numbers[row];
      }
    }
    return new Distinct(rows, numbers);
  }

  /** The size of a lone vector's heap, if its codes must recur; otherwise 0. */
  private static int recurringCodes(List<Vector> vectors, int count) {
    if (vectors.size() != 1 || !vectors.getFirst().isCoded()) {
      return 0;
    }
    int entries = vectors.getFirst().heap().size();
    return entries < count ? entries : 0;
  }
}
