/** Runs px's processes, and PostgreSQL servers for them, out of one folder on this machine. */
@NullMarked
package px.server.cluster;

import org.jspecify.annotations.NullMarked;
