package px.executor.scan;

import java.util.Comparator;
import px.executor.cache.StoredColumn;

/** A test of rows that cannot fail, so that a scan may make it in any order; for one thread. */
abstract class Step {
  static final Comparator<Step> WORTHIEST_FIRST = Comparator.comparingDouble(step -> -step.worth);

  private double worth;
  private long tested;
  private long passed;

  /** What a column's bounds or dictionary say about its rows. */
  enum Verdict {
    NONE_PASS,
    ALL_PASS,
    SOME_PASS
  }

  /** Turns to other rows. */
  abstract Verdict bind(StoredColumn[] columns);

  /** Has done with those rows. */
  void unbind() {}

  /** Shrinks a list of rows, which is not empty, to those that pass. */
  abstract int keep(int[] rows, int count);

  /** Whether it can {@link #find} among these rows. */
  abstract boolean finds();

  /** Appends the rows of a run that pass to a list, and returns the list's length. */
  abstract int find(int from, int to, int[] rows, int found);

  /** The time it takes for a row, in units of a comparison. */
  abstract double cost();

  /** Whether the answer is the same without it. */
  boolean isOptional() {
    return false;
  }

  final void record(int rowsTested, int rowsPassed) {
    tested += rowsTested;
    passed += rowsPassed;
  }

  /** Of the rows that it has tested lately; 1 if there are none. */
  final double shareKept() {
    return tested == 0 ? 1 : (double) passed / tested;
  }

  /** Works out how many rows it drops for its cost. Older evidence counts half, each time. */
  final void appraise() {
    worth = (tested - passed + 1.0) / (tested + 2.0) / cost();
    tested /= 2;
    passed /= 2;
  }
}
