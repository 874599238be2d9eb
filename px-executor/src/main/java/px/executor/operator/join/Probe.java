package px.executor.operator.join;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.executor.expression.Condition;
import px.executor.rows.SideBySide;
import px.executor.run.Execution;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.JoinKind;
import px.plan.Kind;
import px.plan.Plan;

/**
 * One thread's probing of a table: it turns matches into the rows that the join's kind asks for.
 */
final class Probe implements Sink {
  private final Plan.Join plan;
  private final Matcher matcher;
  private final BuildSummary build;
  private final Sink sink;
  private final Execution execution;
  private final Selection selection;
  private final NullBatch noRight;
  private final int[] rows = new int[Batch.CAPACITY];
  private final Vector marks = new Vector(Kind.BOOL, 0);

  /** What {@code IN} needs to know of the whole build side, of which a table may hold a part. */
  record BuildSummary(boolean hasRows, boolean hasNullKey) {}

  Probe(
      Plan.Join plan,
      JoinTable table,
      @Nullable Condition condition,
      BuildSummary build,
      Sink sink,
      Execution execution) {
    this.plan = plan;
    this.build = build;
    this.sink = sink;
    this.execution = execution;
    this.matcher =
        new Matcher(
            plan,
            table,
            condition,
            plan.kind().outputsLeft() && plan.kind().outputsRight() ? sink : null,
            execution);
    this.selection = new Selection(Column.kinds(plan.left().outputs()));
    this.noRight = new NullBatch(Column.kinds(plan.right().outputs()));
  }

  @Override
  public boolean accept(Batch batch) {
    return matcher.match(batch) && sendVerdicts(batch);
  }

  /**
   * A sink for left rows that meet several tables, always in the same order.
   *
   * @param matchedBefore by their position, which of them matched in an earlier table
   */
  Sink inRound(BitSet matchedBefore, boolean last) {
    return new Sink() {
      private int position;

      @Override
      public boolean accept(Batch batch) {
        execution.checkFailure();
        if (!matcher.match(batch)) {
          return false;
        }
        for (int row = 0; row < batch.size(); row++, position++) {
          matcher.matched[row] |= matchedBefore.get(position);
          matchedBefore.set(position, matcher.matched[row]);
        }
        return !last || sendVerdicts(batch);
      }
    };
  }

  /** Sends the left rows that are output for having a match, or for having none. */
  private boolean sendVerdicts(Batch batch) {
    return switch (plan.kind()) {
      case INNER, RIGHT, RIGHT_SEMI, RIGHT_ANTI, RIGHT_MARK -> true;
      case SEMI -> send(select(batch, true));
      case ANTI -> send(select(batch, false));
      case LEFT, FULL -> {
        Batch unmatched = select(batch, false);
        yield send(new SideBySide(unmatched, noRight.of(unmatched.size())));
      }
      case MARK, NULL_AWARE_MARK ->
          send(new SideBySide(batch, Batch.of(List.of(marks(batch)), batch.size())));
    };
  }

  private boolean send(Batch batch) {
    return batch.size() == 0 || sink.accept(batch);
  }

  private Batch select(Batch batch, boolean withMatch) {
    int count = HashJoin.listWhere(matcher.matched, withMatch, batch.size(), rows);
    return count == batch.size() ? batch : selection.of(batch, rows, count);
  }

  private Vector marks(Batch batch) {
    HashJoin.fillMarks(matcher.matched, batch.size(), marks);
    if (plan.kind() == JoinKind.NULL_AWARE_MARK && build.hasRows) {
      marks.addNulls(batch.vector(HashJoin.leftKeys(plan)[0]), batch.size());
      for (int row = 0; build.hasNullKey && row < batch.size(); row++) {
        marks.writableNulls()[row] = !matcher.matched[row];
      }
    }
    return marks;
  }
}
