/** What the cluster holds: types, tables, functions and statistics, as its catalog tells them. */
@NullMarked
package px.catalog;

import org.jspecify.annotations.NullMarked;
