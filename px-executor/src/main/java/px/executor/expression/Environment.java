package px.executor.expression;

import px.executor.run.Replica;
import px.executor.zone.Zones;
import px.plan.SessionSettings;

/** What a query's expressions may consult besides their rows. */
record Environment(SessionSettings settings, Zones zones, Replica replica) {}
