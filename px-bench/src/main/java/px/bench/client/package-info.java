/** The clients that a benchmark times queries through, and what they get back. */
@NullMarked
package px.bench.client;

import org.jspecify.annotations.NullMarked;
