package px.server.cli;

import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import px.server.Coordinator;
import px.server.cluster.JavaProcess;
import px.server.config.ConfigException;
import px.server.config.CoordinatorConfig;
import px.server.session.DoorPolicy;

/** {@code px coordinator}. */
@Command(name = "coordinator", description = "Run the process that clients connect to.")
final class CoordinatorCommand implements Callable<Integer> {
  @Mixin ConfigOptions options = new ConfigOptions();

  @Override
  public Integer call() throws InterruptedException {
    CoordinatorConfig config = CoordinatorConfig.read(options.file);
    if (options.checkOnly) {
      var _ = config.secretFile().read();
      var _ = DoorPolicy.of(config);
      options.reportValid();
      return 0;
    }
    var foreground = new Foreground();
    try (Coordinator coordinator = Coordinator.start(config)) {
      log().info("the coordinator {} on port {}", JavaProcess.READY, config.port());
      foreground.runUntilStopped(() -> reload(coordinator));
      log().info("stopping");
    }
    return 0;
  }

  private void reload(Coordinator coordinator) {
    try {
      coordinator.reload(CoordinatorConfig.read(options.file));
      log().info("reloaded {}", options.file);
    } catch (ConfigException e) {
      log().error("{}; nothing was changed", e.getMessage());
    }
  }

  private static Logger log() {
    return LoggerFactory.getLogger(Coordinator.class);
  }
}
