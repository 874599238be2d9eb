/** Turns the text of a statement into its syntax tree. */
@NullMarked
package px.parser;

import org.jspecify.annotations.NullMarked;
