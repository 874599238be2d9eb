package px.server.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A small process that restarts a coordinator or a worker that died. Given the pid of an owner, it
 * also removes the whole cluster once the owner is gone.
 */
public final class Supervisor {
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration SHORTEST_LIFE = Duration.ofSeconds(5);

  private final PxProcesses processes;
  private final Map<String, Instant> restarted = new HashMap<>();
  private final Map<String, Boolean> wasDead = new HashMap<>();

  private Supervisor(Path folder) {
    processes = new PxProcesses(folder);
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Path folder = Path.of(args[0]);
    boolean owned = args.length > 1;
    Optional<ProcessHandle> owner =
        owned ? ProcessHandle.of(Long.parseLong(args[1])) : Optional.empty();
    var supervisor = new Supervisor(folder);
    while (Files.exists(folder)) {
      // A process that has ended but is not yet reaped still counts as alive, without a command.
      if (owned && owner.flatMap(process -> process.info().command()).isEmpty()) {
        LocalCluster.destroy(folder);
        return;
      }
      FolderLock.hold(folder, supervisor::restartTheDead);
      Thread.sleep(POLL);
    }
  }

  private void restartTheDead() throws IOException {
    for (JavaProcess process : processes.supervised()) {
      boolean dead = process.process().isEmpty();
      // A process that is only just starting has no command line for a moment: look twice.
      boolean deadBefore = Boolean.TRUE.equals(wasDead.put(process.name(), dead));
      Instant now = Instant.now();
      Instant last = restarted.getOrDefault(process.name(), Instant.EPOCH);
      if (dead && deadBefore && now.isAfter(last.plus(SHORTEST_LIFE))) {
        System.out.println(now + " " + process.name() + " has died; restarting it");
        restarted.put(process.name(), now);
        process.launch();
      }
    }
  }
}
