package px.executor.operator.join;

import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import px.executor.rows.Partitions;
import px.executor.rows.RowBuffer;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.PerSegment;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.plan.Column;
import px.plan.Plan;

/**
 * Joins rows that no hash can divide: those of one key, or of a join without keys. Each round
 * builds a table of as many right rows as fit, and probes it with all left rows. A left row's own
 * verdict waits for the last round, and until then a bit remembers whether it has met a match.
 */
final class Rounds {
  private final Plan.Join plan;
  private final Execution execution;
  private final Joiner joiner;
  private final long leftRows;
  private final List<Predicate<Sink>> leftPieces;
  private final List<BitSet> matchedBefore;
  private final RowBuffer block;
  private boolean full;

  /** What the join does with a table. */
  interface Joiner {
    Probe probeOf(JoinTable table, int segment);

    /** Sends the right rows that are output on their own, and tells whether more are wanted. */
    boolean sendBuildRows(JoinTable table, int segment);
  }

  Rounds(Plan.Join plan, Execution execution, Joiner joiner, Partitions.Part left) {
    this.plan = plan;
    this.execution = execution;
    this.joiner = joiner;
    this.leftRows = left.size();
    this.leftPieces = left.pieces();
    this.matchedBefore = Stream.generate(BitSet::new).limit(leftPieces.size()).toList();
    this.block = new RowBuffer(Column.kinds(plan.right().outputs()));
  }

  /** Tells whether more rows are wanted. */
  boolean run(Partitions.Part right) {
    try (var flags = execution.memory().reserve();
        var table = execution.memory().reserve()) {
      flags.resize(leftRows / Byte.SIZE);
      return right.sendTo(batch -> add(batch, table)) && round(true);
    }
  }

  private boolean add(Batch batch, Memory.Reservation reservation) {
    if (full && !round(false)) {
      return false;
    }
    block.append(batch);

    full = !reservation.tryResizeForPart(JoinTable.bytesNeeded(block), 1);
    return true;
  }

  private boolean round(boolean last) {
    var table = new JoinTable(plan, block.take());
    var probes = new PerSegment<>(execution, segment -> joiner.probeOf(table, segment));
    return execution.share(
            leftPieces.size(),
            (segment, piece) ->
                leftPieces
                    .get(piece)
                    .test(probes.get(segment).inRound(matchedBefore.get(piece), last)))
        && joiner.sendBuildRows(table, 0);
  }
}
