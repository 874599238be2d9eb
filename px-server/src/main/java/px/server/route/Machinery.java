package px.server.route;

import px.catalog.snapshot.Snapshots;
import px.plan.Capabilities;
import px.server.control.ServerSettings;
import px.server.schedule.Scheduler;

/** The parts of the coordinator that a PX query passes through. */
public record Machinery(
    ServerSettings settings,
    Snapshots snapshots,
    Capabilities capabilities,
    Scheduler scheduler,
    PlanCache plans) {}
