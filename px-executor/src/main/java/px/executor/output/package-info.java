/** Turns vectors into PostgreSQL's text and binary forms and messages. */
@NullMarked
package px.executor.output;

import org.jspecify.annotations.NullMarked;
