/** The polar_* settings: each defined once, and their values for one statement. */
@NullMarked
package px.server.settings;

import org.jspecify.annotations.NullMarked;
