/** Rows that an operator keeps: in memory while they fit, and in files past that. */
@NullMarked
package px.executor.rows;

import org.jspecify.annotations.NullMarked;
