/** Time zones, with rules learned from the server. */
@NullMarked
package px.executor.zone;

import org.jspecify.annotations.NullMarked;
