package px.server.schedule;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import px.catalog.SqlError;
import px.catalog.Unsupported;
import px.catalog.snapshot.QuerySnapshot;
import px.executor.replica.ReplicaValues;
import px.motion.Endpoint;
import px.optimizer.cost.PostgresCosts;
import px.plan.Site;
import px.plan.SlicedPlan;
import px.server.node.Failure;
import px.server.node.Message;
import px.server.node.MessageCodec;
import px.server.node.Node;
import px.server.node.NodeLoad;
import px.server.node.NodeRegistry;
import px.server.node.Slice;
import px.server.settings.PxSettings;
import px.server.settings.WorkersPolicy;
import px.server.worker.Engine;
import px.server.worker.QueryTask;
import tools.jackson.core.exc.StreamConstraintsException;

/** Gets a query its workers, and starts its attempts on them. */
record Launcher(
    NodeRegistry registry,
    Placer placer,
    Admission admission,
    Dispatcher dispatcher,
    Endpoint endpoint,
    Engine engine) {
  /** Of one core, by PostgreSQL's estimates. */
  private static final double PRIMARY_SHARE = 0.2;

  private static final Duration LONGEST_SPACING = Duration.ofSeconds(10);

  /** Throws the limit's error, or {@link Unsupported}, unless the policy is to queue. */
  Admission.Ticket admit(Job job, SlicedPlan plan) {
    PxSettings settings = job.request().settings();
    Map<String, Integer> limits = new LinkedHashMap<>();
    List<NodeLoad> available = registry.available();
    for (String name : plan.nodes()) {
      double otherCpu = 0;
      int cores = 1;
      for (NodeLoad node : available) {
        if (node.name().equals(name)) {
          otherCpu = node.otherCpu();
          cores = node.cores();
        }
      }
      limits.put(name, Placer.limit(settings, cores, otherCpu));
    }
    if (settings.workersPolicy() == WorkersPolicy.AUTO) {
      return admission.enqueue(limits, plan.dop(), settings.maxQueuingTime(), spacing(job, plan));
    }
    boolean cheap = !settings.forced() && job.request().cost() < settings.minPgPlanCost();
    return admission.take(limits, plan.dop(), cheap && !job.isPrewarm());
  }

  /**
   * A primary on the nodes' own cores is no way out of the queue: it takes many times the CPU for a
   * query, which slows the queue and sends it yet more. So it gets them one at a time.
   */
  private Duration spacing(Job job, SlicedPlan plan) {
    if (plan.nodes().stream().noneMatch(registry::sharesCoresWithPrimary)) {
      return Duration.ZERO;
    }
    double nanos = job.request().cost() * PostgresCosts.COST_UNIT / PRIMARY_SHARE;
    return Duration.ofNanos((long) Math.min(nanos, (double) LONGEST_SPACING.toNanos()));
  }

  /** A query that was admitted once does not get the limit's error because a node failed. */
  Admission.Ticket readmit(Job job, SlicedPlan plan) {
    try {
      return admit(job, plan);
    } catch (SqlError _) {
      throw new Unsupported("a node failed, and the others have no workers free");
    }
  }

  /**
   * The plan on other nodes. A plan holds for fewer nodes than it was made for, but not for more.
   *
   * @param leftOut what is wrong with each node that has failed
   */
  SlicedPlan without(Job job, SlicedPlan plan, Map<String, String> leftOut) {
    List<NodeLoad> others =
        registry.available().stream().filter(node -> !leftOut.containsKey(node.name())).toList();
    try {
      QueryRequest request = job.request();
      List<String> nodes =
          placer
              .place(request.settings(), others, !registry.hasReplicas(), request.cost(), _ -> 0)
              .nodes();
      nodes = nodes.subList(0, Math.min(nodes.size(), plan.nodes().size()));
      return new SlicedPlan(plan.query(), nodes, plan.dop(), plan.settings());
    } catch (Unsupported _) {
      throw new Unsupported(
          leftOut.entrySet().stream()
              .map(node -> "%s is left out: %s".formatted(node.getKey(), node.getValue()))
              .collect(joining("; ")));
    }
  }

  Attempt launch(Job job, SlicedPlan plan, Admission.Ticket ticket, Consumer<Failure> onFailure) {
    List<Node> nodes = plan.nodes().stream().map(registry::lastKnown).toList();
    List<Slice> slices = Slice.of(plan.query());
    long id = dispatcher.nextAttempt();
    byte[] encoded;
    try {
      encoded = MessageCodec.encode(start(id, job, plan, nodes, slices, Site.WORKERS));
    } catch (StreamConstraintsException | StackOverflowError _) {
      throw new Unsupported("its plan is too deeply nested");
    }
    Message.Start own = start(id, job, plan, nodes, slices, Site.COORDINATOR);
    var local = new QueryTask(engine, endpoint, endpoint.self(), own, slices);
    var attempt = new Attempt(own, nodes, local, node -> ticket.release(node.name()), onFailure);
    ticket.use();
    dispatcher.follow(attempt);
    attempt.launch(encoded);
    return attempt;
  }

  ReplicaValues replica(Job job) {
    return engine.replica(job.snapshot().snapshot(), job.plan().settings());
  }

  private static Message.Start start(
      long id, Job job, SlicedPlan plan, List<Node> nodes, List<Slice> slices, Site site) {
    PxSettings settings = job.request().settings();
    QuerySnapshot snapshot = job.snapshot().snapshot().restrictTo(Slice.relations(slices, site));
    return new Message.Start(
        id,
        plan,
        snapshot,
        nodes.stream().map(node -> node.among(nodes)).toList(),
        settings.scanUnitSize(),
        site == Site.WORKERS && (settings.useCache() || job.isPrewarm()),
        settings.maxReplayWait().toMillis(),
        site == Site.WORKERS && job.isPrewarm());
  }
}
