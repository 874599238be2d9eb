package px.executor.operator.aggregate;

import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Kind;

/** One aggregate's state for many groups. NULLs never count. */
interface Accumulator {
  /** Adds each row to its group; all groups are below {@code groupCount}. */
  void add(Vector values, int[] groups, int count, int groupCount);

  /** Adds results of other accumulators of the same aggregate. */
  default void merge(Vector results, int[] groups, int count, int groupCount) {
    add(results, groups, count, groupCount);
  }

  /** The aggregate of each group. It takes no more after this. */
  Vector results(int groupCount);

  long retainedBytes();

  /** Whether the call, but for its DISTINCT and FILTER, has an accumulator. */
  static boolean existsFor(AggregateCall call) {
    return switch (call.function()) {
      case COUNT, SUM_OF_COUNTS, SUM, ANY_VALUE, MOMENTS -> true;
      case MIN, MAX -> call.arguments().getFirst().type().ordersNatively();
      case OTHER -> false;
    };
  }

  static Accumulator of(AggregateCall call) {
    Kind kind = call.output().type().kind();
    return switch (call.function()) {
      case COUNT -> new Count(false);
      case SUM_OF_COUNTS -> new Count(true);
      case SUM ->
          kind.isFloat()
              ? new FloatSum(kind)
              : kind == Kind.INTERVAL ? new IntervalSum() : new ExactSum(kind);
      case MIN -> kind.isPlainWord() ? new WordExtreme(kind, false) : new ChosenValue(kind, -1);
      case MAX -> kind.isPlainWord() ? new WordExtreme(kind, true) : new ChosenValue(kind, 1);
      case ANY_VALUE -> kind.isPlainWord() ? new WordExtreme(kind, true) : new ChosenValue(kind, 0);
      case MOMENTS -> new MomentSums();
      case OTHER -> throw new IllegalArgumentException(call.toString());
    };
  }
}
