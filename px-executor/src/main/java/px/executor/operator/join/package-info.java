/** Hash joins of every kind; a join without keys is one with a single bucket. */
@NullMarked
package px.executor.operator.join;

import org.jspecify.annotations.NullMarked;
