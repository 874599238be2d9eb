/** EXPLAIN: a sliced plan, its estimates and what its run reported, as text or JSON. */
@NullMarked
package px.optimizer.explain;

import org.jspecify.annotations.NullMarked;
