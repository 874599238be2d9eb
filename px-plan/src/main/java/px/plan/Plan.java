package px.plan;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A relational operator. The binder, the optimizer and the engine share the one family; nodes and
 * fields marked "physical" appear only after optimization.
 *
 * <p>An operator's meaning is per node: an aggregate sees all rows of its input on that node,
 * however many threads run it. Rows are ordered only above a {@link Sort} or a merging motion,
 * through {@link Filter}, {@link Project}, {@link Limit} and {@link Generate}.
 *
 * <p>The binder lowers DISTINCT and UNION to {@link Aggregate}, INTERSECT and EXCEPT to counts over
 * an {@link Append}, DISTINCT ON to a row number, and grouping sets to an {@link Append} of
 * aggregates over one {@link SharedScan}.
 */
public sealed interface Plan {
  /** The columns of its rows, in the order of a batch's channels. */
  List<Column> outputs();

  /**
   * Reads a table.
   *
   * @param name the table's, as EXPLAIN prints it
   * @param leaves the relations that hold its rows: itself, its partitions or its heirs
   * @param fields all that it reads; the filter may use more of them than it outputs
   * @param full physical: every node reads all rows, not its own granules only
   */
  record Scan(
      int table,
      String name,
      String alias,
      List<Integer> leaves,
      List<Field> fields,
      Expr filter,
      List<Column> outputs,
      boolean full)
      implements Plan {}

  /**
   * What a scan reads into a column.
   *
   * @param source the name of a column, which is the same in every leaf; or if {@code computed}
   *     (physical), an SQL expression over quoted, unqualified column names
   */
  record Field(Column column, String source, boolean computed) {}

  /** Rows of constants or other expressions that need no input row. */
  record Values(List<List<Expr>> rows, List<Column> outputs) implements Plan {}

  /** Reads rows that are computed once per node: {@link QueryPlan.Shared}, column by position. */
  record SharedScan(int id, List<Column> outputs) implements Plan {}

  record Filter(Plan input, Expr condition) implements Plan {
    @Override
    public List<Column> outputs() {
      return input.outputs();
    }
  }

  /**
   * Outputs its assignments and nothing else; a column passes through by assigning it to itself.
   */
  record Project(Plan input, List<Assignment> assignments) implements Plan {
    @Override
    public List<Column> outputs() {
      return Plans.map(assignments, Assignment::column);
    }
  }

  record Assignment(Column column, Expr value) {}

  /**
   * Joins rows whose keys are equal and for which the condition is true. The engine builds a table
   * of the right side and probes it with the left; without keys it tries every pair. The binder
   * gives no keys, and under LATERAL its right side uses columns of the left.
   *
   * @param mark of a MARK, NULL_AWARE_MARK or RIGHT_MARK join: the boolean column that it adds
   */
  record Join(
      JoinKind kind,
      Plan left,
      Plan right,
      List<JoinKey> keys,
      Expr condition,
      @Nullable Column mark)
      implements Plan {
    @Override
    public List<Column> outputs() {
      List<Column> all = new ArrayList<>();
      if (kind.outputsLeft()) {
        all.addAll(left.outputs());
      }
      if (kind.outputsRight()) {
        all.addAll(right.outputs());
      }
      if (mark != null) {
        all.add(mark);
      }
      return all;
    }
  }

  /** Two columns of one {@link Kind#sameFamily family} that {@link Type#equatesNatively}. */
  record JoinKey(Column left, Column right, boolean nullsEqual) {}

  /**
   * Groups by its keys; with none it outputs one row even for no input.
   *
   * <p>A PARTIAL step may output a group more than once, or pass over grouping when it does not
   * pay. Keys that the engine cannot {@link Type#equatesNatively equate} cost a call to PostgreSQL
   * in a SINGLE or FINAL step, and cannot be a motion's keys.
   */
  record Aggregate(Plan input, List<Column> keys, List<AggregateCall> calls, Step step)
      implements Plan {
    public enum Step {
      SINGLE,
      PARTIAL,
      FINAL
    }

    @Override
    public List<Column> outputs() {
      return Plans.concat(keys, Plans.map(calls, AggregateCall::output));
    }
  }

  /** Adds window functions to its input, which it sorts itself. */
  record Window(Plan input, List<Column> partition, List<SortKey> order, List<WindowCall> calls)
      implements Plan {
    @Override
    public List<Column> outputs() {
      return Plans.concat(input.outputs(), calls.stream().map(WindowCall::output).toList());
    }
  }

  /**
   * Sorts; for keys that the engine cannot {@link Type#ordersNatively order} it asks PostgreSQL.
   *
   * @param limit physical: only so many rows are wanted; {@link Limit#ALL} otherwise
   */
  record Sort(Plan input, List<SortKey> keys, long limit) implements Plan {
    @Override
    public List<Column> outputs() {
      return input.outputs();
    }
  }

  record Limit(Plan input, long offset, long count) implements Plan {
    public static final long ALL = Long.MAX_VALUE;

    @Override
    public List<Column> outputs() {
      return input.outputs();
    }
  }

  /** UNION ALL. Each input's outputs match this node's by position and kind. */
  record Append(List<Plan> inputs, List<Column> outputs) implements Plan {}

  /**
   * Pairs each input row with the rows of a set-returning call over it.
   *
   * @param outer keep, with NULLs, an input row for which it returns nothing
   */
  record Generate(
      Plan input, Expr.Call call, List<Column> results, @Nullable Column ordinality, boolean outer)
      implements Plan {
    @Override
    public List<Column> outputs() {
      return Plans.concat(
          Plans.concat(input.outputs(), results),
          ordinality == null ? List.of() : List.of(ordinality));
    }
  }

  /**
   * Physical: a query that PostgreSQL plans and runs.
   *
   * @param fragments its text. With a {@code driver} there are two, and between them goes a
   *     condition on {@code driverAlias.ctid}: each node runs it for its own granules of that
   *     relation. Otherwise there is one, which one of the nodes runs whole, and its rows keep
   *     their order.
   * @param driver a relation's oid, or 0 for none
   * @param wholeTables the other relations that it reads
   * @param warms the scans that it stands in for, if the cache should fill with their fields
   * @param parallel whether the server may use its parallel workers
   */
  record ReplicaSql(
      List<String> fragments,
      int driver,
      String driverAlias,
      List<Integer> wholeTables,
      List<Column> outputs,
      List<Scan> warms,
      boolean parallel)
      implements Plan {
    public boolean isDivided() {
      return driver != 0;
    }
  }

  /**
   * Physical: moves rows between nodes. Its input is a slice of its own, which runs at {@code
   * from}.
   *
   * @param slice the number of that slice, from 1 in the order that EXPLAIN prints them
   * @param filtered between workers only: the slice starts once the joins that it feeds know their
   *     keys, and need not send rows that have none of them
   */
  record Motion(Plan input, int slice, Site from, Route route, boolean filtered) implements Plan {
    /** Of a filter; more would take longer to send than they are likely to save. */
    public static final int MOST_KEYS = 1 << 20;

    @Override
    public List<Column> outputs() {
      return input.outputs();
    }
  }
}
