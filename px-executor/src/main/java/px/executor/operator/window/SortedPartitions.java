package px.executor.operator.window;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import px.executor.operator.sort.Sorter;
import px.executor.rows.Channels;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.run.Replica;
import px.executor.vector.Vector;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Plan;
import px.plan.SortKey;
import px.plan.Type;

/** A window's rows in order, and where each row's partition and group of peers begin and end. */
final class SortedPartitions {
  final Plan.Window plan;
  final Rows rows;
  final Runs partitions;
  final Runs peers;

  private final int[] sharedKeys;

  private SortedPartitions(Plan.Window plan, Rows rows, int[] sharedKeys) {
    this.plan = plan;
    this.rows = rows;
    this.sharedKeys = sharedKeys;
    this.partitions = new Runs(sharedKeys, plan.partition().size());
    this.peers = new Runs(sharedKeys, plan.partition().size() + plan.order().size());
  }

  /** Peers stay in the order in which they came. */
  static SortedPartitions of(Plan.Window plan, Rows unsorted, Replica replica) {
    List<Vector> values = Channels.vectors(unsorted, keyChannels(plan));
    Sorter.Sorted sorted =
        Sorter.sort(keysOf(plan), values, unsorted.size(), Plan.Limit.ALL, replica);
    return new SortedPartitions(
        plan, unsorted.pick(sorted.order(), unsorted.size()), sorted.sharedKeys());
  }

  static List<SortKey> keysOf(Plan.Window plan) {
    return Stream.concat(
            plan.partition().stream().map(SortedPartitions::together), plan.order().stream())
        .toList();
  }

  static long bytesToSort(Plan.Window plan, RowBuffer rows) {
    return Sorter.bytesToSort(rows, keysOf(plan), keyChannels(plan));
  }

  private static int[] keyChannels(Plan.Window plan) {
    return Channels.of(keysOf(plan).stream().map(SortKey::column).toList(), plan.input().outputs());
  }

  /** Those rows as if there were no others. */
  SortedPartitions slice(int from, int to) {
    return new SortedPartitions(
        plan, rows.slice(from, to), Arrays.copyOfRange(sharedKeys, from, to));
  }

  /** Partitions may come in any order, so where bytes tell equal values, bytes sort them. */
  private static SortKey together(Column key) {
    Type type = key.type();
    boolean bytesSuffice = type.kind().isText() && type.equatesNatively();
    return SortKey.ascending(
        bytesSuffice ? new Column(key.id(), key.name(), type.withCollation(Collation.C)) : key);
  }

  int size() {
    return rows.size();
  }

  Vector column(Column column) {
    return rows.vector(Channels.of(column, plan.input().outputs()));
  }

  /** The runs of rows that agree in so many leading keys, numbered in order. */
  static final class Runs {
    private final int[] runOf;
    private final int[] starts;

    Runs(int[] sharedKeys, int keys) {
      runOf = new int[sharedKeys.length];
      starts = new int[sharedKeys.length + 1];
      int count = 0;
      for (int row = 0; row < runOf.length; row++) {
        if (row == 0 || sharedKeys[row] < keys) {
          starts[count++] = row;
        }
        runOf[row] = count - 1;
      }
      starts[count] = runOf.length;
    }

    int of(int row) {
      return runOf[row];
    }

    int startOfRun(int run) {
      return starts[run];
    }

    int start(int row) {
      return starts[runOf[row]];
    }

    int end(int row) {
      return starts[runOf[row] + 1];
    }
  }
}
