/** Turns a syntax tree into a typed plan, resolving names and types by PostgreSQL's rules. */
@NullMarked
package px.optimizer.bind;

import org.jspecify.annotations.NullMarked;
