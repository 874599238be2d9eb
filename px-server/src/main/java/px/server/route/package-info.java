/** A statement from the client to its answer: whether PX runs it, and how its rows get back. */
@NullMarked
package px.server.route;

import org.jspecify.annotations.NullMarked;
