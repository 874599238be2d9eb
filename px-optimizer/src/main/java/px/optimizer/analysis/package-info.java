/** What can be proved about plans and expressions, and the means to copy and walk them. */
@NullMarked
package px.optimizer.analysis;

import org.jspecify.annotations.NullMarked;
