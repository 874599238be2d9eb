/** Columns of values and batches of rows, and how they hash and compare. */
@NullMarked
package px.executor.vector;

import org.jspecify.annotations.NullMarked;
