/**
 * The nodes of the cluster: what the coordinator knows of each, and what they say to each other.
 */
@NullMarked
package px.server.node;

import org.jspecify.annotations.NullMarked;
