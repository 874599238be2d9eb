package px.server.cluster;

import java.nio.file.Path;
import java.util.Optional;

/** What {@code px cluster start} was told. What is left out stays as it was, or takes a default. */
public record ClusterOptions(
    Path folder,
    Optional<Ports> ports,
    Optional<Integer> replicas,
    Optional<PostgresPrograms> programs,
    Overrides overrides,
    PxProcesses.Lifetime lifetime) {}
