package px.catalog.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.catalog.wal.FileDelta;

/**
 * The changes that a worker asked for.
 *
 * @param refusal if set, why the query cannot go on; the other fields then mean nothing
 * @param through the deltas hold every commit up to here
 * @param cut the cut of the request's primary snapshot, if it had one
 * @param diverged the request's witness is not in the primary's WAL
 * @param deltas in the order of the request's tables
 */
public record ChangeReply(
    @Nullable String refusal, long through, long cut, boolean diverged, List<FileDelta> deltas) {}
