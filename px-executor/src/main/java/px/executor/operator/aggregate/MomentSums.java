package px.executor.operator.aggregate;

import java.util.Arrays;
import px.catalog.Unsupported;
import px.executor.kernel.Moments;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.Kind;

/** The {@link Moments} of each group. Its values are floats, pairs of them, or other moments. */
final class MomentSums implements Accumulator {
  private static final int BYTES_PER_GROUP = 88;

  private Moments[] groups = new Moments[0];

  @Override
  public void add(Vector values, int[] groupOf, int count, int groupCount) {
    if (!tryAdd(values, groupOf, count, groupCount)) {
      throw new Unsupported("a statistical aggregate has values that could overflow");
    }
  }

  /** False if only PostgreSQL can tell whether the values overflow. */
  boolean tryAdd(Vector values, int[] groupOf, int count, int groupCount) {
    makeRoom(groupCount);
    boolean safe = true;
    for (int row = 0; row < count; row++) {
      if (values.isNull(row)) {
        continue;
      }
      Moments moments = groups[groupOf[row]];
      if (values.kind().isFloat()) {
        safe &= moments.add(values.asDouble(row));
      } else if (values.heap().length(values.code(row)) == 2 * Double.BYTES) {
        safe &= moments.add(member(values, row, 1), member(values, row, 0));
      } else {
        moments.add(Moments.read(values.heap(), values.code(row)));
      }
    }
    return safe;
  }

  private static double member(Vector pairs, int row, int index) {
    int at = pairs.heap().start(pairs.code(row)) + index * Double.BYTES;
    return Double.longBitsToDouble((long) Heap.WORD.get(pairs.heap().bytes(), at));
  }

  private void makeRoom(int groupCount) {
    int old = groups.length;
    if (groupCount > old) {
      groups = Arrays.copyOf(groups, Math.max(groupCount, 2 * old));
      for (int group = old; group < groups.length; group++) {
        groups[group] = new Moments();
      }
    }
  }

  @Override
  public Vector results(int groupCount) {
    makeRoom(groupCount);
    var results = new Vector(Kind.BYTEA, groupCount);
    for (int group = 0; group < groupCount; group++) {
      results.words()[group] = groups[group].write(results.writableHeap());
    }
    return results;
  }

  @Override
  public long retainedBytes() {
    return (long) BYTES_PER_GROUP * groups.length;
  }
}
