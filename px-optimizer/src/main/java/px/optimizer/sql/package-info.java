/** Turns expressions and plans back into SQL, with every name qualified and every value quoted. */
@NullMarked
package px.optimizer.sql;

import org.jspecify.annotations.NullMarked;
