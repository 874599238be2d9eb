package px.server;

import com.google.common.util.concurrent.Uninterruptibles;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.Unsupported;
import px.catalog.snapshot.Snapshots;
import px.executor.operator.EngineCapabilities;
import px.server.auth.Verifiers;
import px.server.config.CoordinatorConfig;
import px.server.control.PxControl;
import px.server.control.ServerSettings;
import px.server.monitor.Monitoring;
import px.server.node.MessageCodec;
import px.server.rehearsal.Rehearsal;
import px.server.route.Machinery;
import px.server.route.PlanCache;
import px.server.route.Router;
import px.server.schedule.Scheduler;
import px.server.session.DoorPolicy;
import px.server.session.FrontDoor;
import px.server.session.Primary;

/** The process that clients connect to. It relays their statements even while PX cannot run. */
public final class Coordinator implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Coordinator.class);

  /** In each database; each holds a connection to the primary for its snapshot. */
  private static final int MAX_QUERIES = 64;

  private static final Duration WAL_PATIENCE = Duration.ofSeconds(3);
  private static final Duration WAL_POLL = Duration.ofMillis(20);

  /** The last to start is the first to stop. */
  private final Deque<AutoCloseable> parts;

  private final ServerSettings settings;
  private final FrontDoor door;

  private Coordinator(CoordinatorConfig config, Deque<AutoCloseable> parts) {
    this.parts = parts;
    DoorPolicy policy = DoorPolicy.of(config);

    Thread.ofPlatform().name("px-warm-up").daemon().start(MessageCodec::warmUp);
    var snapshots = own(new Snapshots(config.primary(), config.primaryAsWorker(), MAX_QUERIES));
    var scheduler = own(new Scheduler(config, snapshots));
    settings = own(ServerSettings.start(config));
    awaitWal(snapshots);
    own(new Rehearsal(
            Rehearsal.Part.COORDINATOR,
            config.primaryAsWorker(),
            () -> scheduler.log().runningCount() > 0))
        .start();
    var monitoring = own(new Monitoring(config, scheduler, snapshots));
    var control = new PxControl(settings, scheduler.registry(), monitoring.views());
    var router =
        new Router(
            new Machinery(
                settings, snapshots, new EngineCapabilities(), scheduler, new PlanCache()),
            control);
    scheduler.setWaiterTimeouts(router::lockTimeoutOf);
    var primary = new Primary(config.primary(), new WritablePrimary(config.primary()));
    door =
        own(
            new FrontDoor(
                new InetSocketAddress(config.listenAddress(), config.port()),
                policy,
                new FrontDoor.Services(primary, Verifiers.in(snapshots.servicePools()), router)));
  }

  /** Returns when clients and workers can connect. */
  public static Coordinator start(CoordinatorConfig config) {
    Deque<AutoCloseable> parts = new ArrayDeque<>();
    try {
      return new Coordinator(config, parts);
    } catch (RuntimeException e) {
      closeAll(parts);
      throw e;
    }
  }

  /** Applies what can change without a restart: settings, host rules, certificates and limits. */
  public void reload(CoordinatorConfig config) {
    door.reload(DoorPolicy.of(config));
    settings.reload(config);
  }

  /** Gives open transactions a few seconds to end, and stops. */
  @Override
  public void close() {
    closeAll(parts);
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  /** So that the first query after a start runs as PX, unless something is really wrong. */
  private static void awaitWal(Snapshots snapshots) {
    long deadline = System.nanoTime() + WAL_PATIENCE.toNanos();
    while (true) {
      try {
        var _ = snapshots.status();
        return;
      } catch (Unsupported e) {
        if (System.nanoTime() > deadline) {
          LOG.warn("every query runs on the primary for now: {}", e.reason());
          return;
        }
        Uninterruptibles.sleepUninterruptibly(WAL_POLL);
      }
    }
  }

  private static void closeAll(Deque<AutoCloseable> parts) {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("could not stop cleanly", e);
      }
    }
  }
}
