/** Turns vectors into PostgreSQL's text and binary forms and messages, and those forms back. */
@NullMarked
package px.executor.output;

import org.jspecify.annotations.NullMarked;
