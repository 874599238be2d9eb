/** What planner and workers agree on: plans, expressions and their types. */
@NullMarked
package px.plan;

import org.jspecify.annotations.NullMarked;
