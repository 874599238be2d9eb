/** Turns subqueries and LATERAL into joins, so that none runs once per row. */
@NullMarked
package px.optimizer.decorrelate;

import org.jspecify.annotations.NullMarked;
