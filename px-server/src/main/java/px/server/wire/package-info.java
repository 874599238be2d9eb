/** PostgreSQL's wire protocol as bytes: framing, reading and writing messages, and TLS. */
@NullMarked
package px.server.wire;

import org.jspecify.annotations.NullMarked;
