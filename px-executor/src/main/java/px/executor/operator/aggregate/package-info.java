/** Grouping and aggregate functions. */
@NullMarked
package px.executor.operator.aggregate;

import org.jspecify.annotations.NullMarked;
