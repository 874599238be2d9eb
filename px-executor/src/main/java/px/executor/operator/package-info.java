/** Runs plan nodes. Start at {@link px.executor.operator.Operators}. */
@NullMarked
package px.executor.operator;

import org.jspecify.annotations.NullMarked;
