package px.executor.operator.join;

import java.util.List;
import java.util.stream.IntStream;
import px.executor.expression.Condition;
import px.executor.expression.ExpressionCompiler;
import px.executor.rows.Channels;
import px.executor.rows.PartByPart;
import px.executor.rows.Partitions;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.rows.SideBySide;
import px.executor.run.Execution;
import px.executor.run.KeyFilter;
import px.executor.run.Memory;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.ProcessReport;

/**
 * Builds a table of the right side and probes it with the left. If the right side outgrows its
 * memory, both sides are partitioned by key, and joined a part at a time; what keys cannot divide
 * is joined in {@link Rounds}.
 */
public final class HashJoin implements Producer {
  private final Plan.Join plan;
  private final Left left;
  private final Producer right;
  private final Execution execution;
  private final RowBuffer buffer;
  private final PerSegment<Condition> conditions;
  private volatile boolean partitioned;
  private volatile boolean hasRows;
  private volatile boolean hasNullKey;

  /** The probe side, which starts only when the build side is known. */
  public interface Left {
    void run(List<KeyFilter> keyFilters, Sinks sinks);

    /** None of its rows could matter. */
    void skip();
  }

  public HashJoin(Plan.Join plan, Left left, Producer right, Execution execution) {
    this.plan = plan;
    this.left = left;
    this.right = right;
    this.execution = execution;
    this.buffer = new RowBuffer(Column.kinds(plan.right().outputs()));
    List<Column> both = Plans.concat(plan.left().outputs(), plan.right().outputs());
    this.conditions =
        new PerSegment<>(
            execution, _ -> ExpressionCompiler.of(both, execution).condition(plan.condition()));
  }

  static int[] leftKeys(Plan.Join plan) {
    return Channels.of(
        plan.keys().stream().map(Plan.JoinKey::left).toList(), plan.left().outputs());
  }

  static int[] rightKeys(Plan.Join plan) {
    return Channels.of(
        plan.keys().stream().map(Plan.JoinKey::right).toList(), plan.right().outputs());
  }

  @Override
  public void run(Sinks sinks) {
    try (var reservation = execution.memory().reserve();
        var rightParts =
            new Partitions(
                execution, plan, Column.kinds(plan.right().outputs()), rightKeys(plan))) {
      right.run(segment -> batch -> collect(batch, reservation, rightParts.sinks(), segment));
      if (!hasRows && !plan.kind().keepsUnmatchedLeft()) {
        left.skip();
      } else if (partitioned) {
        joinByParts(rightParts, sinks);
      } else {
        joinWhole(new JoinTable(plan, buffer.take()), sinks);
      }
      execution.profile().count(plan, ProcessReport.Counter.PEAK_MEMORY_BYTES, reservation.peak());
    }
  }

  private boolean collect(Batch batch, Memory.Reservation reservation, Sinks parts, int segment) {
    batch.materialize();
    hasRows = true;
    if (plan.kind() == JoinKind.NULL_AWARE_MARK) {
      Vector key = batch.vector(rightKeys(plan)[0]);
      if (key.nulls() != null && IntStream.range(0, batch.size()).anyMatch(key::isNull)) {
        hasNullKey = true;
      }
    }
    synchronized (this) {
      if (!partitioned) {
        buffer.append(batch);

        if (!reservation.tryResize(JoinTable.bytesNeeded(buffer))) {
          partitioned = true;
          reservation.resize(0);
          buffer.take().sendTo(parts.of(segment));
        }
        return true;
      }
    }
    return parts.of(segment).accept(batch);
  }

  private void joinWhole(JoinTable table, Sinks sinks) {
    var probes = new PerSegment<>(execution, segment -> probe(table, segment, sinks.of(segment)));
    left.run(plan.kind().keepsUnmatchedLeft() ? List.of() : table.keyFilters(), probes::get);
    buildRows(table).sendInParallel(execution, segment -> withNullLeft(sinks.of(segment)));
  }

  private void joinByParts(Partitions rightParts, Sinks sinks) {
    try (var leftParts =
        new Partitions(execution, plan, Column.kinds(plan.left().outputs()), leftKeys(plan))) {
      // Ending the right side first frees its memory for the left.
      rightParts.finish();
      left.run(List.of(), leftParts.sinks());
      PartByPart.run(execution, List.of(rightParts, leftParts), new PartJoiner(sinks));
    }
  }

  private final class PartJoiner implements PartByPart.Work, Rounds.Joiner {
    final Sinks sinks;

    PartJoiner(Sinks sinks) {
      this.sinks = sinks;
    }

    @Override
    public PartByPart.Outcome attempt(int segment, List<Partitions.Part> part) {
      try (var reservation = execution.memory().reserve()) {
        Rows rows = part.getFirst().tryLoad(reservation, JoinTable::bytesNeeded);
        if (rows == null) {
          return PartByPart.Outcome.TOO_LARGE;
        }
        var table = new JoinTable(plan, rows);
        return PartByPart.Outcome.of(
            part.getLast().sendTo(probeOf(table, segment)) && sendBuildRows(table, segment));
      }
    }

    @Override
    public boolean runIndivisible(List<Partitions.Part> part) {
      return new Rounds(plan, execution, this, part.getLast()).run(part.getFirst());
    }

    @Override
    public Probe probeOf(JoinTable table, int segment) {
      return probe(table, segment, sinks.of(segment));
    }

    @Override
    public boolean sendBuildRows(JoinTable table, int segment) {
      return buildRows(table).sendTo(withNullLeft(sinks.of(segment)));
    }
  }

  private Probe probe(JoinTable table, int segment, Sink sink) {
    Condition condition = plan.condition().equals(Exprs.TRUE) ? null : conditions.get(segment);
    var build = new Probe.BuildSummary(hasRows, hasNullKey);
    return new Probe(plan, table, condition, build, sink, execution);
  }

  /** The rows of the right side that are output on their own, once probing has ended. */
  private Rows buildRows(JoinTable table) {
    int count = table.matched.length;
    if (plan.kind() == JoinKind.RIGHT_MARK) {
      var marks = new Vector(Kind.BOOL, count);
      fillMarks(table.matched, count, marks);
      return table.rows.with(List.of(marks));
    }
    int[] rows = new int[count];
    return table.rows.pick(
        rows, listWhere(table.matched, plan.kind() == JoinKind.RIGHT_SEMI, count, rows));
  }

  private Sink withNullLeft(Sink sink) {
    if (!plan.kind().outputsLeft()) {
      return sink;
    }
    var noLeft = new NullBatch(Column.kinds(plan.left().outputs()));
    return batch -> sink.accept(new SideBySide(noLeft.of(batch.size()), batch));
  }

  static int listWhere(boolean[] flags, boolean wanted, int count, int[] rows) {
    int listed = 0;
    for (int row = 0; row < count; row++) {
      rows[listed] = row;
      listed += flags[row] == wanted ? 1 : 0;
    }
    return listed;
  }

  static void fillMarks(boolean[] flags, int count, Vector marks) {
    marks.ensureCapacity(count);
    long[] words = marks.reset();
    for (int row = 0; row < count; row++) {
      words[row] = flags[row] ? 1 : 0;
    }
    marks.setBounds(0, 1);
  }
}
