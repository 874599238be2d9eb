package px.executor.operator.aggregate;

import java.util.Arrays;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;

/** The least, the greatest or the first value of each group, of any kind. */
final class ChosenValue implements Accumulator {
  private static final int GARBAGE_ALLOWANCE = 4096;

  private final Kind kind;
  private final int direction;

  /** Every value that has been a group's choice since the last compaction. */
  private VectorBuilder candidates;

  /** Each group's row among the candidates, or -1. */
  private int[] chosen = new int[0];

  /**
   * A value replaces the choice if it compares to it with the direction's sign; 0 keeps the first.
   */
  ChosenValue(Kind kind, int direction) {
    this.kind = kind;
    this.direction = direction;
    this.candidates = new VectorBuilder(kind);
  }

  @Override
  public void add(Vector values, int[] groups, int count, int groupCount) {
    makeRoom(groupCount);
    Vector kept = candidates.vector();
    for (int i = 0; i < count; i++) {
      int current = chosen[groups[i]];
      if (!values.isNull(i) && (current < 0 || replaces(values, i, kept, current))) {
        chosen[groups[i]] = candidates.size();
        candidates.appendRow(values, i);
      }
    }
    if (candidates.size() > 2L * groupCount + GARBAGE_ALLOWANCE) {
      compact(groupCount);
    }
  }

  /** Of equal values that print differently, such as 1.0 and 1.00, PostgreSQL keeps the last. */
  private boolean replaces(Vector values, int row, Vector kept, int current) {
    if (direction == 0) {
      return false;
    }
    int order = Values.compare(values, row, kept, current);
    if (order != 0) {
      return Integer.signum(order) == direction;
    }
    return switch (kind) {
      case FLOAT4, FLOAT8 -> values.words()[row] != kept.words()[current];
      case NUMERIC ->
          values.isCoded()
              || kept.isCoded()
              || values.displayScale(row) != kept.displayScale(current);
      case INTERVAL -> !values.heap().sameBytes(values.code(row), kept.heap(), kept.code(current));
      default -> false;
    };
  }

  private void makeRoom(int groupCount) {
    int old = chosen.length;
    if (groupCount > old) {
      chosen = Arrays.copyOf(chosen, Math.max(groupCount, 2 * old));
      Arrays.fill(chosen, old, chosen.length, -1);
    }
  }

  private void compact(int groupCount) {
    var live = new VectorBuilder(kind);
    for (int group = 0; group < groupCount; group++) {
      if (chosen[group] >= 0) {
        live.appendRow(candidates.vector(), chosen[group]);
        chosen[group] = live.size() - 1;
      }
    }
    candidates = live;
  }

  @Override
  public Vector results(int groupCount) {
    makeRoom(groupCount);
    var results = new Vector(kind, groupCount);
    results.gatherOrNull(candidates.build(), chosen, groupCount);
    return results;
  }

  @Override
  public long retainedBytes() {
    return candidates.retainedBytes() + (long) Integer.BYTES * chosen.length;
  }
}
