/**
 * Rewrites or answers statements about px's settings, table option and views, so that PostgreSQL
 * holds their state.
 */
@NullMarked
package px.server.control;

import org.jspecify.annotations.NullMarked;
