package px.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate of a grouping or of a window.
 *
 * @param routine the catalog's aggregate; present for {@link Function#OTHER}
 * @param filter a boolean column: only rows where it is true count. The arguments are computed for
 *     all rows, so one that can fail must be guarded by the same condition.
 * @param order its ORDER BY, or its WITHIN GROUP
 * @param directArguments of an ordered-set aggregate, whose {@code arguments} are then empty;
 *     constants
 */
public record AggregateCall(
    Column output,
    Function function,
    @Nullable Routine routine,
    List<Column> arguments,
    boolean distinct,
    @Nullable Column filter,
    List<SortKey> order,
    boolean withinGroup,
    List<Expr.Const> directArguments) {

  /**
   * All but OTHER can run in two stages, where the final stage's argument is the partial stage's
   * output. The optimizer rewrites {@code avg} and the variances of exact types into these.
   */
  public enum Function {
    /** Of rows, or of its argument's values. */
    COUNT,
    /** Adds up counts: a bigint sum that is 0 over no rows. */
    SUM_OF_COUNTS,
    /** Of integers, floats, numerics or intervals, into the output's type, which may be wider. */
    SUM,
    /** Also {@code bool_and}. */
    MIN,
    /** Also {@code bool_or}. */
    MAX,
    /** Some value of the group that is not NULL, if it has one. */
    ANY_VALUE,
    /** Of one float or two, or of other moments: what their statistics follow from, as bytes. */
    MOMENTS,
    /** Runs in one stage: in the engine if it knows the routine, otherwise as Replica SQL. */
    OTHER
  }

  public static AggregateCall of(Column output, Function function, Column... arguments) {
    return new AggregateCall(
        output, function, null, List.of(arguments), false, null, List.of(), false, List.of());
  }

  /** Every column that it reads. */
  public List<Column> inputs() {
    return Stream.of(
            arguments.stream(), order.stream().map(SortKey::column), Stream.ofNullable(filter))
        .flatMap(columns -> columns)
        .distinct()
        .toList();
  }

  public AggregateCall withOutput(Column result) {
    return with(result, UnaryOperator.identity());
  }

  public boolean isExtreme() {
    return function == Function.MIN || function == Function.MAX;
  }

  /** The same call over other columns. */
  public AggregateCall with(Column result, UnaryOperator<Column> read) {
    return new AggregateCall(
        result,
        function,
        routine,
        Plans.map(arguments, read),
        distinct,
        filter == null ? null : read.apply(filter),
        Plans.map(order, key -> key.on(read.apply(key.column()))),
        withinGroup,
        directArguments);
  }

  /** The call that gives this one's result from a column of its results for parts of a group. */
  public AggregateCall merging(Column state) {
    return of(output, function == Function.COUNT ? Function.SUM_OF_COUNTS : function, state);
  }
}
