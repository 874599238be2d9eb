/** Finds what an existing PostgreSQL cluster lacks for px, and words the fix. */
@NullMarked
package px.server.check;

import org.jspecify.annotations.NullMarked;
