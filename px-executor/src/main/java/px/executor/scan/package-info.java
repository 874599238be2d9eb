/** Brings a table's rows into the engine, from the cache or from PostgreSQL, and filters them. */
@NullMarked
package px.executor.scan;

import org.jspecify.annotations.NullMarked;
