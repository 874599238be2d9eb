/** The rules that make groupings cheaper, or able to run in two stages. */
@NullMarked
package px.optimizer.aggregate;

import org.jspecify.annotations.NullMarked;
