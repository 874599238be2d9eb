package px.plan;

import java.util.List;

/** One function over a window. */
public sealed interface WindowCall {
  Column output();

  /** An aggregate over each row's frame. */
  record Aggregated(AggregateCall call, Frame frame) implements WindowCall {
    @Override
    public Column output() {
      return call.output();
    }
  }

  /** One of PostgreSQL's built-in window functions, with the arguments that the query gave. */
  record BuiltIn(Column output, Function function, List<Column> arguments, Frame frame)
      implements WindowCall {}

  enum Function {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    CUME_DIST,
    NTILE,
    LAG,
    LEAD,
    FIRST_VALUE,
    LAST_VALUE,
    NTH_VALUE
  }

  record Frame(Unit unit, Bound start, Bound end, Exclusion exclusion) {
    public static final Frame DEFAULT =
        new Frame(Unit.RANGE, new Bound.Unbounded(), new Bound.Current(), Exclusion.NONE);
  }

  enum Unit {
    ROWS,
    RANGE,
    GROUPS
  }

  enum Exclusion {
    NONE,
    CURRENT_ROW,
    GROUP,
    TIES
  }

  /** One end of a frame. */
  sealed interface Bound {
    record Unbounded() implements Bound {}

    record Current() implements Bound {}

    /** So many rows or groups from the current one; negative for PRECEDING. */
    record Offset(long distance) implements Bound {}

    /**
     * A RANGE offset.
     *
     * @param limit the sort key plus or minus the offset, computed below the window: of the key's
     *     family, or a timestamp for a date
     */
    record Value(Column limit) implements Bound {}
  }
}
