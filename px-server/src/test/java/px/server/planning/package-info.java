/** Tests of the optimizer: its plans, and the answers that they give. */
@NullMarked
package px.server.planning;

import org.jspecify.annotations.NullMarked;
