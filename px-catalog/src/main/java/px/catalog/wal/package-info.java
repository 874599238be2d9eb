/**
 * The change map: which commit last changed each heap block, read from the primary's physical WAL.
 */
@NullMarked
package px.catalog.wal;

import org.jspecify.annotations.NullMarked;
