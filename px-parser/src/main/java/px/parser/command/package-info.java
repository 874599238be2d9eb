/** Recognizes the statements that name what only px has: its settings, table option and views. */
@NullMarked
package px.parser.command;

import org.jspecify.annotations.NullMarked;
