package px.executor.expression;

import java.util.function.LongConsumer;
import px.executor.run.Replica;
import px.executor.zone.Zones;
import px.plan.SessionSettings;

/**
 * What a query's expressions may consult besides their rows.
 *
 * @param buffers told by how many bytes the vectors of results have grown
 */
record Environment(SessionSettings settings, Zones zones, Replica replica, LongConsumer buffers) {}
