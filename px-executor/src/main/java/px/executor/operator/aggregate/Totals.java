package px.executor.operator.aggregate;

/** Adds words to their groups' totals, which the caller knows cannot overflow. */
final class Totals {
  private static final int FEW_GROUPS = 32;

  /** With few groups each row would wait for the last one's sum, so rows take turns at four. */
  private static final int TURNS = 4;

  private final long[] partial = new long[TURNS * FEW_GROUPS];

  void add(long[] words, int[] groups, int count, long[] totals, int groupCount) {
    if (groupCount == 1) {
      totals[0] += sum(words, count);
    } else if (groupCount <= FEW_GROUPS) {
      addInTurns(words, groups, count);
      for (int i = 0; i < TURNS * groupCount; i++) {
        totals[i / TURNS] += partial[i];
        partial[i] = 0;
      }
    } else {
      addEach(words, groups, count, totals);
    }
  }

  private static long sum(long[] words, int count) {
    long total = 0;
    for (int i = 0; i < count; i++) {
      total += words[i];
    }
    return total;
  }

  private void addInTurns(long[] words, int[] groups, int count) {
    long[] sums = partial;
    int whole = count & -TURNS;
    for (int i = 0; i < whole; i += TURNS) {
      sums[TURNS * groups[i]] += words[i];
      sums[TURNS * groups[i + 1] + 1] += words[i + 1];
      sums[TURNS * groups[i + 2] + 2] += words[i + 2];
      sums[TURNS * groups[i + 3] + 3] += words[i + 3];
    }
    for (int i = whole; i < count; i++) {
      sums[TURNS * groups[i]] += words[i];
    }
  }

  private static void addEach(long[] words, int[] groups, int count, long[] totals) {
    for (int i = 0; i < count; i++) {
      totals[groups[i]] += words[i];
    }
  }
}
