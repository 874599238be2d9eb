/** Has PostgreSQL compute what the engine cannot, and reads its answers into vectors. */
@NullMarked
package px.executor.replica;

import org.jspecify.annotations.NullMarked;
