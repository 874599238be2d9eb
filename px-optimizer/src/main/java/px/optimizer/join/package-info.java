/** Orders joins by cost, chooses the side that each builds, and finds their keys. */
@NullMarked
package px.optimizer.join;

import org.jspecify.annotations.NullMarked;
