package px.executor.expression;

import java.util.function.LongConsumer;
import px.executor.run.Replica;
import px.executor.vector.Vector;
import px.executor.zone.Zones;
import px.plan.SessionSettings;

/**
 * What a query's expressions may consult besides their rows.
 *
 * @param buffers told by how many bytes the vectors of results have grown
 */
record Environment(SessionSettings settings, Zones zones, Replica replica, LongConsumer buffers) {
  /** What an expression may hold outside the memory account: a batch of short strings. */
  private static final int NEGLIGIBLE_BYTES = 1 << 18;

  /** Accounts for a vector's growth since so much was, and returns how much is now. */
  long account(Vector results, long accounted) {
    if (!results.isCoded() || results.retainedBytes() <= accounted + NEGLIGIBLE_BYTES) {
      return accounted;
    }
    buffers.accept(results.retainedBytes() - accounted);
    return results.retainedBytes();
  }
}
