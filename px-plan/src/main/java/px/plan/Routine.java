package px.plan;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A function or aggregate of {@code pg_catalog}.
 *
 * @param source its {@code prosrc}: the C symbol by which the engine finds a kernel
 * @param stable it may depend on the {@link SessionSettings}; otherwise it is immutable
 * @param operator the operator through which the query called it, if any
 * @param cast the query reached it through a cast
 * @param variadicArray its last argument is the array itself and needs {@code VARIADIC} in SQL
 */
public record Routine(
    int oid,
    String name,
    String source,
    boolean strict,
    boolean stable,
    @Nullable String operator,
    boolean cast,
    boolean variadicArray) {
  /** The source of the functions that give a statistic from {@code MOMENTS}. */
  public static final String OF_MOMENTS = "moments";

  /** The function that would give the call's result from moments, if its arguments have any. */
  public static Optional<Routine> ofMoments(AggregateCall call) {
    boolean hasMoments =
        !call.distinct()
            && call.order().isEmpty()
            && call.arguments().stream().allMatch(argument -> argument.type().kind().isFloat());
    return Optional.ofNullable(hasMoments ? call.routine() : null)
        .map(whole -> new Routine(0, whole.name, OF_MOMENTS, true, false, null, false, false));
  }
}
