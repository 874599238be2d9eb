/** The rules that make a plan cheaper without changing its answer, one to a file. */
@NullMarked
package px.optimizer.rewrite;

import org.jspecify.annotations.NullMarked;
