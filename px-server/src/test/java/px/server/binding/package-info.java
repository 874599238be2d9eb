/** Tests the binder against a real catalog, and PX against the primary on random queries. */
@NullMarked
package px.server.binding;

import org.jspecify.annotations.NullMarked;
