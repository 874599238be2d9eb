/** Turns a bound query into a sliced plan; start at {@link px.optimizer.Optimizer}. */
@NullMarked
package px.optimizer;

import org.jspecify.annotations.NullMarked;
