/** The coordinator process, which puts the other packages together. */
@NullMarked
package px.server;

import org.jspecify.annotations.NullMarked;
