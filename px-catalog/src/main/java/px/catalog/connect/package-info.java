/** Service connections to PostgreSQL: addresses, bounded pools, safe settings and SQL quoting. */
@NullMarked
package px.catalog.connect;

import org.jspecify.annotations.NullMarked;
