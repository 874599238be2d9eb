/** The configuration files of the coordinator and the workers, in postgresql.conf syntax. */
@NullMarked
package px.server.config;

import org.jspecify.annotations.NullMarked;
