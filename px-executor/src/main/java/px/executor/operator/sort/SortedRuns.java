package px.executor.operator.sort;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.executor.exchange.Merger;
import px.executor.rows.SpillFile;
import px.executor.run.Execution;
import px.executor.run.Sink;
import px.plan.Column;
import px.plan.Plan;
import px.plan.SortKey;

/** Sorted runs of rows on disk. Too many to read side by side are merged in several passes. */
final class SortedRuns implements AutoCloseable {
  /** Merging by PostgreSQL's ranks may sort a row once for each run, so it takes few at a time. */
  private static final int MOST_RANKED_AT_ONCE = 16;

  /** A run's chunk is in memory encoded and decoded, and leaves as much to other operators. */
  private static final int CHUNKS_PER_RUN = 4;

  private final Execution execution;
  private final List<Column> layout;
  private final List<SortKey> keys;
  private final SpillFile file;
  private final List<List<SpillFile.Chunk>> runs = new ArrayList<>();

  SortedRuns(Execution execution, Plan owner, List<Column> layout, List<SortKey> keys) {
    this.execution = execution;
    this.layout = layout;
    this.keys = keys;
    this.file = new SpillFile(execution, owner, Column.kinds(layout));
  }

  boolean isEmpty() {
    return runs.isEmpty();
  }

  /** Takes the rows of one more run, in order. */
  Sink newRun() {
    runs.add(new ArrayList<>());
    return file.appendingTo(runs.getLast());
  }

  void mergeTo(Sink sink) {
    boolean natively = keys.stream().allMatch(key -> key.column().type().ordersNatively());
    long atOnce =
        natively
            ? Math.max(2, execution.memory().limit() / CHUNKS_PER_RUN / file.chunkBytes())
            : MOST_RANKED_AT_ONCE;
    while (runs.size() > atOnce) {
      List<Supplier<byte @Nullable []>> some =
          take((int) Math.min(atOnce, runs.size() - atOnce + 1));
      merge(some, natively, newRun());
    }
    merge(take(runs.size()), natively, sink);
  }

  private List<Supplier<byte @Nullable []>> take(int count) {
    List<List<SpillFile.Chunk>> first = runs.subList(0, count);
    List<Supplier<byte @Nullable []>> readers = first.stream().map(file::reader).toList();
    first.clear();
    return readers;
  }

  private void merge(List<Supplier<byte @Nullable []>> streams, boolean natively, Sink sink) {
    if (natively) {
      new Merger(streams, layout, keys).run(sink);
    } else {
      new RankedMerger(streams, layout, keys, execution).run(sink);
    }
  }

  @Override
  public void close() {
    file.close();
  }
}
