/** Tests scans and the column cache against real servers, with the worker's part in this JVM. */
@NullMarked
package px.server.storage;

import org.jspecify.annotations.NullMarked;
