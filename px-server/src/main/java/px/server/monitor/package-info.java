/** What operators see: the diagnostic views' rows, findings, metrics, health and the web page. */
@NullMarked
package px.server.monitor;

import org.jspecify.annotations.NullMarked;
