/** Gets the JIT compilers to do their work before the first real query. */
@NullMarked
package px.server.rehearsal;

import org.jspecify.annotations.NullMarked;
