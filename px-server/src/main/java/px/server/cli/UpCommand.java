package px.server.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import px.server.check.Finding;
import px.server.check.Finding.Severity;
import px.server.check.Preflight;
import px.server.cluster.Deployment;
import px.server.cluster.Overrides;
import px.server.cluster.Ports;
import px.server.cluster.PxProcesses;
import px.server.cluster.PxProcesses.Lifetime;
import px.server.config.ConfigException;

/** {@code px up}. */
@Command(
    name = "up",
    description = "Run a coordinator and local workers in front of an existing database.")
final class UpCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin ExistingServers servers = new ExistingServers();

  @Option(names = "--set", paramLabel = "name=value", description = "A setting of px.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    var overrides = new Overrides(settings);
    Map<String, String> foreign = overrides.of(Overrides.Target.POSTGRES);
    if (!foreign.isEmpty()) {
      throw new ConfigException(
          "px up changes nothing in PostgreSQL, so it cannot set " + foreign.keySet());
    }
    Deployment deployment = servers.deployment(overrides);
    List<Finding> findings = Preflight.check(deployment);
    findings.stream()
        .filter(finding -> finding.severity() != Severity.OK)
        .forEach(spec.commandLine().getErr()::println);
    if (findings.stream().anyMatch(finding -> finding.severity() == Severity.FATAL)) {
      return 1;
    }
    boolean relayOnly = findings.stream().anyMatch(Finding::isProblem);
    var foreground = new Foreground();
    Path folder = Throwaway.folder("up");
    PxProcesses.create(folder)
        .start(relayOnly ? deployment.withoutWorkers() : deployment, Lifetime.THIS_JVM);
    announce(deployment, folder, relayOnly);
    foreground.runUntilStopped(() -> {});
    return 0;
  }

  private void announce(Deployment deployment, Path folder, boolean relayOnly) {
    PrintWriter out = spec.commandLine().getOut();
    int port = deployment.ports().coordinator();
    out.printf("px is ready on port %d. Log in as you do to PostgreSQL:%n", port);
    out.printf("  psql -h %s -p %d%n", Ports.HOST, port);
    out.println(
        relayOnly
            ? "It only relays. To run queries as PX, mend the above and start px up again."
            : "  SET polar_enable_px = on;");
    out.println("Its nodes and queries are at " + new PxProcesses(folder).pageUrl());
    out.printf("The logs are in %s. Ctrl-C stops px.%n", folder.resolve("log"));
  }
}
