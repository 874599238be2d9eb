/**
 * Estimates of rows, from PostgreSQL's statistics, and of the time that the engine needs for them.
 */
@NullMarked
package px.optimizer.cost;

import org.jspecify.annotations.NullMarked;
