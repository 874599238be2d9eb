/** Window functions. */
@NullMarked
package px.executor.operator.window;

import org.jspecify.annotations.NullMarked;
