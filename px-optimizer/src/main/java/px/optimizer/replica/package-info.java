/** Hands to PostgreSQL what the engine cannot compute, or what is cheaper where the data lies. */
@NullMarked
package px.optimizer.replica;

import org.jspecify.annotations.NullMarked;
