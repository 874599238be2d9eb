/** The built-in functions that the engine computes itself, a vector at a time. */
@NullMarked
package px.executor.kernel;

import org.jspecify.annotations.NullMarked;
