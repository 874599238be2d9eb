/**
 * One snapshot across the primary, the replicas and the cache: the coordinator's side and the
 * workers'.
 */
@NullMarked
package px.catalog.snapshot;

import org.jspecify.annotations.NullMarked;
