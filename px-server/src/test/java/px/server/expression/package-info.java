/** Compares the engine's expressions and value formats with PostgreSQL's, value by value. */
@NullMarked
package px.server.expression;

import org.jspecify.annotations.NullMarked;
