/** What the operators of one query share in one process, and how they pass rows. */
@NullMarked
package px.executor.run;

import org.jspecify.annotations.NullMarked;
