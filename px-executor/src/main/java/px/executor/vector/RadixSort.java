package px.executor.vector;

/** Sorts runs of words, stably, and moves a row number along with each. */
public final class RadixSort {
  private static final int INSERTION_LIMIT = 40;
  private static final int MAX_DIGIT_BITS = 11;

  private final long[] words;
  private final int[] rows;
  private final long[] spareWords;
  private final int[] spareRows;

  public RadixSort(long[] words, int[] rows) {
    this.words = words;
    this.rows = rows;
    this.spareWords = new long[words.length];
    this.spareRows = new int[words.length];
  }

  public void sort(int from, int to) {
    if (to - from <= INSERTION_LIMIT) {
      insertionSort(from, to);
      return;
    }
    long min = words[from];
    long max = min;
    boolean ascending = true;
    for (int i = from + 1; i < to; i++) {
      ascending &= words[i] >= max;
      min = Math.min(min, words[i]);
      max = Math.max(max, words[i]);
    }
    if (ascending) {
      return;
    }
    int digitBits = Math.min(MAX_DIGIT_BITS, 31 - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(max - min) - digitBits);
    int[] ends = distribute(from, to, min, shift, (int) ((max - min) >>> shift) + 1);
    int start = from;
    for (int digit = 0; shift > 0 && digit < ends.length; digit++) {
      sort(start, ends[digit]);
      start = ends[digit];
    }
  }

  /** Orders by the leading digit, and returns where each digit's words end. */
  private int[] distribute(int from, int to, long min, int shift, int digits) {
    int[] next = new int[digits];
    for (int i = from; i < to; i++) {
      next[(int) ((words[i] - min) >>> shift)]++;
    }
    int start = from;
    for (int digit = 0; digit < digits; digit++) {
      int count = next[digit];
      next[digit] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      int at = next[(int) ((words[i] - min) >>> shift)]++;
      spareWords[at] = words[i];
      spareRows[at] = rows[i];
    }
    System.arraycopy(spareWords, from, words, from, to - from);
    System.arraycopy(spareRows, from, rows, from, to - from);
    return next;
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int row = rows[i];
      int at = i;
      for (; at > from && words[at - 1] > word; at--) {
        words[at] = words[at - 1];
        rows[at] = rows[at - 1];
      }
      words[at] = word;
      rows[at] = row;
    }
  }
}
