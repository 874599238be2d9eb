/** The worker process, and the running of one node's share of a query. */
@NullMarked
package px.server.worker;

import org.jspecify.annotations.NullMarked;
