package px.server.cli;

import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;
import px.server.check.Finding;
import px.server.check.Preflight;
import px.server.cluster.Overrides;

/** {@code px check}. */
@Command(name = "check", description = "Say what an existing database lacks for px, and the fix.")
final class CheckCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin ExistingServers servers = new ExistingServers();

  @Override
  public Integer call() {
    List<Finding> findings = Preflight.check(servers.deployment(Overrides.NONE));
    findings.forEach(spec.commandLine().getOut()::println);
    return findings.stream().anyMatch(Finding::isProblem) ? 1 : 0;
  }
}
