/** Decides where each operator runs, places the motions between them, and numbers the slices. */
@NullMarked
package px.optimizer.distribute;

import org.jspecify.annotations.NullMarked;
