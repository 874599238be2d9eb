/** Tables that number distinct keys. */
@NullMarked
package px.executor.hash;

import org.jspecify.annotations.NullMarked;
