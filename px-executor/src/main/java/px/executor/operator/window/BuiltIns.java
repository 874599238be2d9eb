package px.executor.operator.window;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.WindowCall;

/** PostgreSQL's window functions that are not aggregates. */
final class BuiltIns {
  private static final int NO_ROW = -1;

  private final WindowCall.BuiltIn call;
  private final SortedPartitions sorted;
  private final SortedPartitions.Runs partitions;
  private final SortedPartitions.Runs peers;
  private final List<Vector> arguments;
  private final int[] edges = new int[Frames.EDGES];

  BuiltIns(WindowCall.BuiltIn call, SortedPartitions sorted) {
    this.call = call;
    this.sorted = sorted;
    this.partitions = sorted.partitions;
    this.peers = sorted.peers;
    this.arguments = call.arguments().stream().map(sorted::column).toList();
  }

  Vector compute() {
    var frames = new Frames(call.frame(), sorted);
    return switch (call.function()) {
      case ROW_NUMBER -> counts(row -> row + 1L - partitions.start(row));
      case RANK -> counts(row -> rowsBefore(row) + 1L);
      case DENSE_RANK -> counts(row -> peers.of(row) + 1L - peers.of(partitions.start(row)));
      case PERCENT_RANK ->
          fractions(
              sorted.size(), row -> (double) rowsBefore(row) / Math.max(1, partitionSize(row) - 1));
      case CUME_DIST ->
          fractions(
              sorted.size(),
              row -> (double) (peers.end(row) - partitions.start(row)) / partitionSize(row));
      case NTILE -> tiles();
      case LAG -> shifted(-1);
      case LEAD -> shifted(1);
      case FIRST_VALUE -> valuesAt(row -> nthOfFrame(frames, row, 1));
      case LAST_VALUE -> valuesAt(row -> lastOfFrame(frames, row));
      case NTH_VALUE ->
          valuesAt(row ->
              arguments.get(1).isNull(row)
                  ? NO_ROW
                  : nthOfFrame(frames, row, arguments.get(1).words()[row]));
    };
  }

  private int rowsBefore(int row) {
    return peers.start(row) - partitions.start(row);
  }

  private int partitionSize(int row) {
    return partitions.end(row) - partitions.start(row);
  }

  private Vector counts(IntToLongFunction count) {
    Vector results = words(call.output().type().kind(), sorted.size(), count);
    results.setBounds(0, sorted.size());
    return results;
  }

  static Vector words(Kind kind, int size, IntToLongFunction word) {
    var results = new Vector(kind, size);
    Arrays.setAll(results.words(), word);
    return results;
  }

  static Vector fractions(int size, IntToDoubleFunction fraction) {
    return words(Kind.FLOAT8, size, row -> Double.doubleToRawLongBits(fraction.applyAsDouble(row)));
  }

  private Vector valuesAt(IntUnaryOperator source) {
    var results = new Vector(call.output().type().kind(), sorted.size());
    results.gatherOrNull(
        arguments.getFirst(),
        IntStream.range(0, sorted.size()).map(source).toArray(),
        sorted.size());
    return results;
  }

  /**
   * As in PostgreSQL, the first number of tiles that is not NULL holds for the rest of the
   * partition.
   */
  private Vector tiles() {
    Vector requested = arguments.getFirst();
    var results = new VectorBuilder(Kind.INT4);
    int first = NO_ROW;
    for (int row = 0; row < sorted.size(); row++) {
      if (first < partitions.start(row) && !requested.isNull(row)) {
        first = row;
      }
      if (first < partitions.start(row)) {
        results.appendNull();
      } else {
        results.appendWord(tile(row - first, partitionSize(row), requested.words()[first]));
      }
    }
    return results.build();
  }

  static long tile(long position, long rows, long tiles) {
    if (tiles <= 0) {
      throw new SqlError(
          SqlState.INVALID_ARGUMENT_FOR_NTILE, "argument of ntile must be greater than zero");
    }
    long small = rows / tiles;
    long largeTiles = rows % tiles;
    long inLargeTiles = largeTiles * (small + 1);
    return 1
        + (position < inLargeTiles
            ? position / (small + 1)
            : largeTiles + (position - inLargeTiles) / small);
  }

  private Vector shifted(int direction) {
    var results = new VectorBuilder(call.output().type().kind());
    for (int row = 0; row < sorted.size(); row++) {
      if (arguments.size() > 1 && arguments.get(1).isNull(row)) {
        results.appendNull();
        continue;
      }
      long source = row + direction * (arguments.size() > 1 ? arguments.get(1).words()[row] : 1);
      if (source >= partitions.start(row) && source < partitions.end(row)) {
        results.appendRow(arguments.getFirst(), (int) source);
      } else if (arguments.size() > 2) {
        results.appendRow(arguments.get(2), row);
      } else {
        results.appendNull();
      }
    }
    return results.build();
  }

  private int nthOfFrame(Frames frames, int row, long nth) {
    if (nth <= 0) {
      throw new SqlError(
          SqlState.INVALID_ARGUMENT_FOR_NTH_VALUE,
          "argument of nth_value must be greater than zero");
    }
    frames.rangesOf(row, edges);
    long skip = nth - 1;
    for (int edge = 0; edge < Frames.EDGES; edge += 2) {
      int length = edges[edge + 1] - edges[edge];
      if (skip < length) {
        return edges[edge] + (int) skip;
      }
      skip -= length;
    }
    return NO_ROW;
  }

  private int lastOfFrame(Frames frames, int row) {
    frames.rangesOf(row, edges);
    for (int edge = Frames.EDGES - 2; edge >= 0; edge -= 2) {
      if (edges[edge + 1] > edges[edge]) {
        return edges[edge + 1] - 1;
      }
    }
    return NO_ROW;
  }
}
