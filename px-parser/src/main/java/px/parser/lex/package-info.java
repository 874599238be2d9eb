/** Cuts SQL text into tokens and statements, by PostgreSQL's lexical rules. */
@NullMarked
package px.parser.lex;

import org.jspecify.annotations.NullMarked;
