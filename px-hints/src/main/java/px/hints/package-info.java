/** Reads a statement's hint comment, by the rules and with the messages of pg_hint_plan. */
@NullMarked
package px.hints;

import org.jspecify.annotations.NullMarked;
