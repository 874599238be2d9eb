package px.executor.operator.sort;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.executor.rows.Channels;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.ProcessReport;
import px.plan.SortKey;

/**
 * Sorts its input. Under a limit it prunes what it holds from time to time, and turns away rows
 * that come after the last one kept. Out of memory, it writes sorted runs and merges them.
 */
public final class Sort implements Producer {
  private static final int PRUNE_AT_LEAST = 2 * Batch.CAPACITY;

  /**
   * Pruning by a first key that PostgreSQL orders costs a round trip, so it waits for more rows.
   */
  private static final int PRUNE_REMOTELY_AT_LEAST = 256 * Batch.CAPACITY;

  private final Plan.Sort plan;
  private final Plan owner;
  private final Producer input;
  private final Execution execution;
  private final List<Kind> kinds;
  private final int[] keyChannels;
  private final int nativeKeys;
  private final RowBuffer buffer;
  private final SortedRuns runs;
  private volatile @Nullable Rows lastKept;
  private long pruneAt;

  public Sort(Plan.Sort plan, Producer input, Execution execution) {
    this(plan, plan, input, execution);
  }

  /** A sort whose memory and spill count as those of another plan node. */
  public Sort(Plan.Sort plan, Plan owner, Producer input, Execution execution) {
    this.owner = owner;
    this.runs = new SortedRuns(execution, owner, plan.outputs(), plan.keys());
    this.plan = plan;
    this.input = input;
    this.execution = execution;
    this.kinds = Column.kinds(plan.outputs());
    this.keyChannels =
        Channels.of(plan.keys().stream().map(SortKey::column).toList(), plan.outputs());
    this.nativeKeys =
        (int) plan.keys().stream().takeWhile(key -> key.column().type().ordersNatively()).count();
    this.buffer = new RowBuffer(kinds);
    this.pruneAt =
        Math.max(
            2 * Math.min(plan.limit(), Integer.MAX_VALUE),
            nativeKeys > 0 ? PRUNE_AT_LEAST : PRUNE_REMOTELY_AT_LEAST);
  }

  @Override
  public void run(Sinks sinks) {
    try (var reservation = execution.memory().reserve();
        runs) {
      var collectors = new PerSegment<>(execution, _ -> new Collector(reservation));
      input.run(collectors::get);
      Sink checked = execution.checking(sinks.of(0));
      if (runs.isEmpty()) {
        sendSorted(checked);
      } else {
        sendSorted(runs.newRun());
        reservation.resize(0);
        runs.mergeTo(checked);
      }
      execution.profile().count(owner, ProcessReport.Counter.PEAK_MEMORY_BYTES, reservation.peak());
    }
  }

  /** Empties the buffer into the sink, which may be adding to it. */
  private void sendSorted(Sink sink) {
    Rows rows = buffer.take();
    int[] order =
        Sorter.sort(
                plan.keys(),
                Channels.vectors(rows, keyChannels),
                rows.size(),
                plan.limit(),
                execution.services().replica())
            .order();
    rows.sendTo(order, 0, (int) Math.min(plan.limit(), rows.size()), sink);
  }

  private synchronized void add(Batch batch, Memory.Reservation reservation) {
    buffer.append(batch);
    if (buffer.size() >= pruneAt) {
      prune();
    }
    if (!reservation.tryResize(Sorter.bytesToSort(buffer, plan.keys(), keyChannels))) {
      sendSorted(runs.newRun());
      reservation.resize(0);
    }
  }

  private void prune() {
    var last = new RowBuffer(kinds);
    sendSorted(batch -> {
      buffer.append(batch);
      if (buffer.size() == plan.limit()) {
        last.appendRow(batch, batch.size() - 1);
      }
      return true;
    });
    if (last.size() > 0 && nativeKeys > 0) {
      lastKept = last.take();
    }
    if (nativeKeys < keyChannels.length) {
      pruneAt = Math.max(pruneAt, Math.min(2 * pruneAt, PRUNE_REMOTELY_AT_LEAST));
    }
  }

  private final class Collector implements Sink {
    final Memory.Reservation reservation;
    final Selection selection = new Selection(kinds);
    final int[] rows = new int[Batch.CAPACITY];

    Collector(Memory.Reservation reservation) {
      this.reservation = reservation;
    }

    @Override
    public boolean accept(Batch batch) {
      Rows last = lastKept;
      Batch wanted = last == null ? batch : selection.of(batch, rows, selectBefore(last, batch));
      if (wanted.size() > 0) {
        wanted.materialize();
        add(wanted, reservation);
      }
      return true;
    }

    int selectBefore(Rows last, Batch batch) {
      SortKey first = plan.keys().getFirst();
      Vector values = batch.vector(keyChannels[0]);
      Vector bound = last.vector(keyChannels[0]);
      int count = 0;
      for (int row = 0, size = batch.size(); row < size; row++) {
        int order = Values.compare(first, values, row, bound, 0);
        if (order < 0 || (order == 0 && winsTie(batch, row, last))) {
          rows[count++] = row;
        }
      }
      return count;
    }

    boolean winsTie(Batch batch, int row, Rows last) {
      for (int key = 1; key < nativeKeys; key++) {
        int channel = keyChannels[key];
        int order =
            Values.compare(
                plan.keys().get(key), batch.vector(channel), row, last.vector(channel), 0);
        if (order != 0) {
          return order < 0;
        }
      }
      return nativeKeys < keyChannels.length;
    }
  }
}
