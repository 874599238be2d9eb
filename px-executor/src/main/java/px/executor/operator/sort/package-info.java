/** Sorting and top-N. */
@NullMarked
package px.executor.operator.sort;

import org.jspecify.annotations.NullMarked;
