/** Where and when a query runs: placement, admission, and the coordinator's side of a run. */
@NullMarked
package px.server.schedule;

import org.jspecify.annotations.NullMarked;
