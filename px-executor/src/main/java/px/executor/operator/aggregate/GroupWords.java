package px.executor.operator.aggregate;

import java.util.Arrays;
import px.executor.vector.Bounds;
import px.executor.vector.Vector;
import px.plan.Kind;

/** A word for each group, and whether any value has reached the group. */
final class GroupWords {
  private final Vector state;
  private final long initial;
  private int size;
  private boolean[] seen = new boolean[0];

  /** All groups below it are seen. */
  private int firstUnseen;

  GroupWords(Kind kind, long initial) {
    this.state = new Vector(kind, 0);
    this.initial = initial;
  }

  long[] words(int groupCount) {
    if (groupCount > size) {
      state.ensureCapacity(groupCount);
      if (initial != 0) {
        Arrays.fill(state.words(), size, groupCount, initial);
      }
      if (seen.length < groupCount) {
        seen = Arrays.copyOf(seen, state.words().length);
      }
      size = groupCount;
    }
    return state.words();
  }

  /** Notes the groups that the values reach. It costs nothing once all groups have been reached. */
  void see(Vector values, int[] groups, int count) {
    if (firstUnseen == size) {
      return;
    }
    boolean[] nulls = values.nulls();
    for (int i = 0; i < count; i++) {
      seen[groups[i]] |= nulls == null || !nulls[i];
    }
    while (firstUnseen < size && seen[firstUnseen]) {
      firstUnseen++;
    }
  }

  boolean isSeen(int group) {
    return seen[group];
  }

  /** The words with their bounds, and NULL for groups never seen unless the initial word stands. */
  Vector results(int groupCount, boolean nullIfUnseen) {
    var _ = words(groupCount);
    for (int group = firstUnseen; nullIfUnseen && group < groupCount; group++) {
      if (!seen[group]) {
        state.setNull(group);
      }
    }
    Bounds.measure(state, groupCount).setOn(state);
    return state;
  }

  long retainedBytes() {
    return state.retainedBytes() + seen.length;
  }
}
