/** A client's connection from its first byte: the relay to the primary, and px's turns on it. */
@NullMarked
package px.server.session;

import org.jspecify.annotations.NullMarked;
