/** Runs queries as PX and on the primary, and compares every byte. */
@NullMarked
package px.server.differential;

import org.jspecify.annotations.NullMarked;
