/** Authenticated, multiplexed, flow-controlled streams and messages between px processes. */
@NullMarked
package px.motion;

import org.jspecify.annotations.NullMarked;
