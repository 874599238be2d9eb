/** The px command. */
@NullMarked
package px.server.cli;

import org.jspecify.annotations.NullMarked;
