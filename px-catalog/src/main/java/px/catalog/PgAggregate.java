package px.catalog;

import org.jspecify.annotations.Nullable;

/**
 * A row of pg_aggregate.
 *
 * @param sortOperator set for aggregates that act as min or max
 */
public record PgAggregate(
    int function,
    Kind kind,
    int directArguments,
    int transitionFunction,
    int transitionType,
    int finalFunction,
    int combineFunction,
    int sortOperator,
    @Nullable String initialValue) {

  /** {@code aggkind}. */
  public enum Kind {
    NORMAL,
    ORDERED_SET,
    HYPOTHETICAL
  }
}
