/** The syntax tree: what a statement says, before any name in it is looked up. */
@NullMarked
package px.parser.tree;

import org.jspecify.annotations.NullMarked;
