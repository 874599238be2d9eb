/** Moves batches between the processes of a query: the two ends of each motion. */
@NullMarked
package px.executor.exchange;

import org.jspecify.annotations.NullMarked;
