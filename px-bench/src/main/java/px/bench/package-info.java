/**
 * The benchmarks: each is a ratio taken in one run, through real clients, with its results checked.
 */
@NullMarked
package px.bench;

import org.jspecify.annotations.NullMarked;
