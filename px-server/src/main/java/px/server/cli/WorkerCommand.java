package px.server.cli;

import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import px.server.config.WorkerConfig;
import px.server.worker.Worker;

/** {@code px worker}. */
@Command(name = "worker", description = "Run the process that executes queries beside a server.")
final class WorkerCommand implements Callable<Integer> {
  @Mixin ConfigOptions options = new ConfigOptions();

  @Override
  public Integer call() throws InterruptedException {
    WorkerConfig config = WorkerConfig.read(options.file);
    if (options.checkOnly) {
      var _ = config.secretFile().read();
      options.reportValid();
      return 0;
    }
    Logger log = LoggerFactory.getLogger(Worker.class);
    var foreground = new Foreground();
    try (var _ = Worker.start(config)) {
      foreground.runUntilStopped(() -> log.info("a worker reads its file only when it starts"));
      log.info("stopping");
    }
    return 0;
  }
}
