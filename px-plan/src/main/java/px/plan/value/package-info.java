/** Values, and their PostgreSQL text and binary forms. */
@NullMarked
package px.plan.value;

import org.jspecify.annotations.NullMarked;
