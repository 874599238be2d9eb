/** Keeps columns of heap blocks in memory, narrow and immutable, under the blocks' versions. */
@NullMarked
package px.executor.cache;

import org.jspecify.annotations.NullMarked;
