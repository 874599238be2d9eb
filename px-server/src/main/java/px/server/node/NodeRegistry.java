package px.server.node;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.averagingDouble;
import static java.util.stream.Collectors.groupingBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.motion.Link;

/** The coordinator's one view of the cluster, kept up by what the workers report. */
public final class NodeRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(NodeRegistry.class);

  private static final Duration LOG_PERIOD = Duration.ofSeconds(10);

  /** The primary's name, unless its worker's file gives another. */
  public static final String PRIMARY = "node1";

  private final LongSupplier primaryPosition;
  private final Supplier<Cpu> coordinatorCpu;
  private final Map<String, Node> everSeen = new HashMap<>();
  private final Map<String, Long> loggedAt = new HashMap<>();
  private int lastOrdinal;
  private volatile List<Node> nodes = List.of();

  /**
   * An empty registry.
   *
   * @param primaryPosition where the primary's WAL ends; 0 if that is unknown
   */
  public NodeRegistry(LongSupplier primaryPosition, Supplier<Cpu> coordinatorCpu) {
    this.primaryPosition = primaryPosition;
    this.coordinatorCpu = coordinatorCpu;
  }

  /** Adds a worker, or throws {@link IllegalArgumentException} with why it may not join. */
  public synchronized Node register(Link link, Message.Register offer, ServerState server) {
    String host = offer.host().isEmpty() ? link.peerAddress().getHostAddress() : offer.host();
    String name = offer.name() != null ? offer.name() : nameFor(server, host, offer.port());
    Optional<Node> earlier = named(name).filter(node -> node.link().isOpen());
    if (earlier.isPresent() && !isAt(earlier.get(), host, offer.port())) {
      throw new IllegalArgumentException(
          "another worker is running as \"%s\"; give this one its own node_name".formatted(name));
    }
    // Not here: closing a link calls back into queries, which may be waiting for this lock.
    earlier.ifPresent(node -> Thread.startVirtualThread(() -> node.link().close("it restarted")));
    Node namesake = everSeen.get(name);
    int ordinal = namesake != null ? namesake.ordinal() : name.equals(PRIMARY) ? 0 : ++lastOrdinal;
    var node = new Node(name, link, host, ordinal, offer, server);
    everSeen.put(name, node);
    nodes =
        Stream.concat(nodes.stream().filter(other -> !other.name().equals(name)), Stream.of(node))
            .sorted(comparingInt((Node each) -> each.name().length()).thenComparing(Node::name))
            .toList();
    LOG.info(
        "{} has joined, beside the {} at {}:{}",
        name,
        server.primary() ? "primary" : "replica",
        server.host(),
        server.port());
    return node;
  }

  /** Takes in what a worker says of itself. */
  public void update(Node node, Message message) {
    Node.State before = node.state();
    switch (message) {
      case Message.Status status -> node.update(status, primaryPosition.getAsLong());
      case Message.Cached cached -> node.update(cached.summary());
      case Message.Leaving _ -> node.leave();
      default -> throw new IllegalArgumentException("unexpected " + message.getClass());
    }
    if (node.state() != before) {
      LOG.info("{} was {}, and is now {}", node.name(), before, node.state());
    }
  }

  /** A worker that said goodbye is forgotten; one that did not stays listed as offline. */
  public synchronized void disconnected(Node node, String reason) {
    if (node.isLeaving()) {
      nodes = nodes.stream().filter(other -> !other.equals(node)).toList();
      LOG.info("{} has left", node.name());
    } else {
      LOG.warn("{} is offline: {}", node.name(), reason);
    }
  }

  /** Logs that a query had to go on without a node; each query may, so not every time. */
  public synchronized void leftOut(String name, String reason) {
    long now = System.nanoTime();
    Long last = loggedAt.get(name);
    if (last == null || now - last > LOG_PERIOD.toNanos()) {
      loggedAt.put(name, now);
      LOG.warn("queries go on without {}: {}", name, reason);
    }
  }

  public List<Node> nodes() {
    return nodes;
  }

  /** The names that {@code polar_px_nodes} may hold. */
  public List<String> names() {
    return nodes.stream().map(Node::name).toList();
  }

  public Optional<Node> named(String name) {
    return nodes.stream().filter(node -> node.name().equals(name)).findFirst();
  }

  /** The node that has, or last had, the name: it may have left since a query was placed on it. */
  public synchronized Node lastKnown(String name) {
    return requireNonNull(everSeen.get(name), name);
  }

  public Optional<Node> at(Link link) {
    return nodes.stream().filter(node -> node.link().equals(link)).findFirst();
  }

  public boolean hasReplicas() {
    return nodes.stream().anyMatch(node -> !node.server().primary());
  }

  /** Known only if the primary has a worker. */
  public boolean sharesCoresWithPrimary(String name) {
    Node node = lastKnown(name);
    return nodes.stream().anyMatch(other -> other.server().primary() && other.sharesCores(node));
  }

  public long lagBytes(Node node) {
    ServerState server = node.server();
    return server.primary() ? 0 : Math.max(0, primaryPosition.getAsLong() - server.replayed());
  }

  /** The nodes that could take work. */
  public List<NodeLoad> available() {
    List<Node> available = nodes.stream().filter(Node::isAvailable).toList();
    // px's processes may share cores, and are not other work to each other.
    Map<String, Double> ours = new HashMap<>();
    Stream.concat(Stream.of(coordinatorCpu.get()), available.stream().map(n -> n.status().cpu()))
        .forEach(cpu -> ours.merge(cpu.coreSet(), cpu.own(), Double::sum));
    // Nodes on the same cores sample them at different moments, and must not seem to differ.
    Map<String, Double> busy =
        available.stream()
            .map(node -> node.status().cpu())
            .collect(groupingBy(Cpu::coreSet, averagingDouble(Cpu::busy)));
    List<NodeLoad> loads = new ArrayList<>();
    for (Node node : available) {
      Cpu cpu = node.status().cpu();
      double other =
          Math.max(
              0, busy.getOrDefault(cpu.coreSet(), 0.0) - ours.getOrDefault(cpu.coreSet(), 0.0));
      boolean primary = node.server().primary();
      loads.add(
          new NodeLoad(
              node.name(), node.ordinal(), primary, cpu.cores(), other, node.stalledMillis()));
    }
    return loads;
  }

  /** The name that the worker had before, or else the first that is free. */
  private String nameFor(ServerState server, String host, int port) {
    return nodes.stream()
        .filter(node -> isAt(node, host, port))
        .map(Node::name)
        .findFirst()
        .orElseGet(() ->
            IntStream.iterate(server.primary() ? 1 : 2, number -> number + 1)
                .mapToObj(number -> "node" + number)
                .filter(name -> named(name).isEmpty())
                .findFirst()
                .orElseThrow());
  }

  private static boolean isAt(Node node, String host, int port) {
    return node.host().equals(host) && node.port() == port;
  }
}
