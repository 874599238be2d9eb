package px.executor.operator.aggregate;

import px.executor.vector.Vector;
import px.plan.Kind;

/** The least or greatest of values that are plain words. */
final class WordExtreme implements Accumulator {
  private final GroupWords extremes;
  private final boolean greatest;

  WordExtreme(Kind kind, boolean greatest) {
    this.extremes = new GroupWords(kind, greatest ? Long.MIN_VALUE : Long.MAX_VALUE);
    this.greatest = greatest;
  }

  @Override
  public void add(Vector values, int[] groups, int count, int groupCount) {
    long[] best = extremes.words(groupCount);
    long[] words = values.words();
    boolean[] nulls = values.nulls();
    for (int i = 0; i < count; i++) {
      if (nulls == null || !nulls[i]) {
        int group = groups[i];
        best[group] = greatest ? Math.max(best[group], words[i]) : Math.min(best[group], words[i]);
      }
    }
    extremes.see(values, groups, count);
  }

  @Override
  public Vector results(int groupCount) {
    return extremes.results(groupCount, true);
  }

  @Override
  public long retainedBytes() {
    return extremes.retainedBytes();
  }
}
