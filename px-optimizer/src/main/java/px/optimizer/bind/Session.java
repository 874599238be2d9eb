package px.optimizer.bind;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What binding needs from the client's session. The rules assume that {@code transform_null_equals}
 * is off.
 *
 * @param searchPath its {@code current_schemas(true)}
 * @param parameterTypes the OIDs of {@code $1}, {@code $2}, ..., as the primary described them
 */
public record Session(List<String> searchPath, List<Integer> parameterTypes, Evaluator evaluator) {
  /** Runs SQL on the client's own backend, where {@code now()} and its kin have their values. */
  @FunctionalInterface
  public interface Evaluator {
    /**
     * Runs a SELECT that returns one row, and gives each column's text, or null for NULL.
     *
     * <p>The SELECT may use any of the statement's parameters. It can fail where the statement
     * would not, as in a CASE branch that no row takes, so a failure must leave the client's
     * transaction as it was and throw {@link px.catalog.Unsupported}.
     */
    List<@Nullable String> evaluate(String select);
  }
}
