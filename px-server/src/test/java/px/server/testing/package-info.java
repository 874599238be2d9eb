/** A real cluster for integration tests, and short ways to talk to it. */
@NullMarked
package px.server.testing;

import org.jspecify.annotations.NullMarked;
