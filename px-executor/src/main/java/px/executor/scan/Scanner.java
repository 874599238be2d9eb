package px.executor.scan;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.executor.cache.Packed;
import px.executor.cache.StoredColumn;
import px.executor.run.Execution;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.plan.Column;

/**
 * One segment's loop over stored rows. The filter's most worthwhile step fills a window with rows,
 * the others thin it out, and the survivors of several windows make one batch.
 */
final class Scanner {
  private static final int WINDOW = Batch.CAPACITY;
  private static final int WINDOWS_PER_SORT = 8;

  /**
   * An optional step that keeps more than this share of a window is left out for the other rows.
   */
  private static final double TOO_MANY_PASS = 0.8;

  private static final int ENOUGH_TO_JUDGE = 64;

  private final Execution execution;
  private final Sink sink;
  private final List<Step> steps;
  private final List<Step> active = new ArrayList<>();
  private final @Nullable RowTest lastTest;
  private final RowsBatch output;
  private final int[] window = new int[WINDOW];
  private final int[] pending = new int[Batch.CAPACITY];
  private StoredColumn[] columns = new StoredColumn[0];
  private int pendingCount;
  private int windowsToSort = 1;

  Scanner(ScanFilter filter, List<Column> outputs, Sink sink, Execution execution) {
    this.execution = execution;
    this.sink = sink;
    this.steps = filter.newSteps(execution);
    this.lastTest = filter.newLastTest(execution).orElse(null);
    this.output = new RowsBatch(filter.fields(), outputs);
  }

  /** Turns to other rows, and tells whether any of them may pass. */
  boolean bind(StoredColumn[] fields) {
    columns = fields;
    active.clear();
    for (Step step : steps) {
      Step.Verdict verdict = step.bind(fields);
      if (verdict == Step.Verdict.NONE_PASS) {
        return false;
      } else if (verdict == Step.Verdict.SOME_PASS) {
        active.add(step);
      }
    }
    return true;
  }

  private void sortSteps() {
    windowsToSort = WINDOWS_PER_SORT;
    steps.forEach(Step::appraise);
    steps.sort(Step.WORTHIEST_FIRST);
    active.sort(Step.WORTHIEST_FIRST);
  }

  /**
   * Pushes the rows that pass among runs, each a first row and an end; tells if more are wanted.
   */
  boolean scan(int[] runs) {
    int run = 0;
    int from = runs[0];
    while (run < runs.length) {
      execution.checkFailure();
      if (--windowsToSort < 0) {
        sortSteps();
      }
      Step first = active.isEmpty() || !active.getFirst().finds() ? null : active.getFirst();
      int taken = 0;
      int count = 0;
      while (run < runs.length && count <= WINDOW / 2) {
        int to = Math.min(runs[run + 1], from + ((WINDOW - count) & -Long.SIZE));
        count =
            first == null
                ? Packed.findAll(from, to, window, count)
                : first.find(from, to, window, count);
        taken += to - from;
        from = to;
        if (from == runs[run + 1]) {
          run += 2;
          from = run < runs.length ? runs[run] : from;
        }
      }
      int next = first == null ? 0 : record(0, taken, count);
      if (!collect(applySteps(next, count))) {
        return false;
      }
    }
    steps.forEach(Step::unbind);
    return flush();
  }

  private int applySteps(int first, int rows) {
    int count = rows;
    for (int position = first; position < active.size() && count > 0; ) {
      int kept = active.get(position).keep(window, count);
      position = record(position, count, kept);
      count = kept;
    }
    return count;
  }

  /** Returns the position of the next step. */
  private int record(int position, int tested, int passed) {
    Step step = active.get(position);
    step.record(tested, passed);
    if (step.isOptional() && tested >= ENOUGH_TO_JUDGE && passed > TOO_MANY_PASS * tested) {
      active.remove(position);
      return position;
    }
    return position + 1;
  }

  private boolean collect(int count) {
    if (pendingCount + count > pending.length && !flush()) {
      return false;
    }
    if (pendingCount == 0 && count > WINDOW / 2) {
      return push(window, count);
    }
    System.arraycopy(window, 0, pending, pendingCount, count);
    pendingCount += count;
    return true;
  }

  private boolean flush() {
    int count = pendingCount;
    pendingCount = 0;
    return count == 0 || push(pending, count);
  }

  private boolean push(int[] rows, int count) {
    int kept = lastTest == null ? count : lastTest.keep(columns, rows, count);
    return kept == 0 || sink.accept(output.of(columns, rows, kept));
  }
}
