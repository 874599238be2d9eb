package px.server.node;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import px.catalog.snapshot.QuerySnapshot.TableKey;
import px.executor.cache.CacheSummary;
import px.motion.Link;

/** A registered worker and the server beside it. A worker that registers again is a new one. */
public final class Node {
  /** A healthy worker's next status is due well within this. */
  private static final Duration STATUS_DUE = Cluster.STATUS_PERIOD.multipliedBy(3);

  private static final long LAGGING_MILLIS = 1000;

  /** As {@code polar_cluster_info} shows it. */
  public enum State {
    READY,
    LAGGING,
    UNRESPONSIVE,
    LEAVING,
    OFFLINE
  }

  private record Cache(
      CacheSummary summary, Map<TableKey, Map<String, Long>> blocks, long freeBytes) {
    Map<String, Long> of(TableKey table) {
      return blocks.getOrDefault(table, Map.of());
    }
  }

  private final String name;
  private final Link link;
  private final String host;
  private final int port;
  private final int ordinal;
  private final Message.Limits limits;
  private volatile Message.Status status;
  private volatile ServerState server;
  private volatile Cache cache = new Cache(CacheSummary.NONE, Map.of(), 0);
  private volatile boolean leaving;
  private volatile long heardAt = System.nanoTime();
  private volatile long behindMillis;
  private long replayTarget;
  private long replayTargetAt;

  Node(
      String name,
      Link link,
      String host,
      int ordinal,
      Message.Register offer,
      ServerState server) {
    this.name = name;
    this.link = link;
    this.host = host;
    this.port = offer.port();
    this.ordinal = ordinal;
    this.limits = offer.limits();
    this.status = offer.status();
    this.server = server;
  }

  public String name() {
    return name;
  }

  /** Fixed for the node's name while the coordinator runs; granules' homes depend on it. */
  public int ordinal() {
    return ordinal;
  }

  public Link link() {
    return link;
  }

  /** Where the other workers reach its worker. */
  public String host() {
    return host;
  }

  public int port() {
    return port;
  }

  /**
   * Its part in a query on these nodes. Those on the same cores divide them: more threads would
   * only take turns, each with hash tables of its own to fill and merge.
   */
  public Message.Peer among(List<Node> nodes) {
    long others = nodes.stream().filter(node -> !node.equals(this) && sharesCores(node)).count();
    int cores = status.cpu().coresAmong(1 + (int) others);
    return new Message.Peer(link.peer(), host, port, ordinal, cores);
  }

  boolean sharesCores(Node other) {
    return status.cpu().coreSet().equals(other.status.cpu().coreSet());
  }

  public Message.Limits limits() {
    return limits;
  }

  public Message.Status status() {
    return status;
  }

  /** As last seen, even if it is down now. */
  public ServerState server() {
    return server;
  }

  public CacheSummary cache() {
    return cache.summary();
  }

  public long freeCacheBytes() {
    return cache.freeBytes();
  }

  public long cachedBlocks(TableKey table, String source) {
    return cache.of(table).getOrDefault(source, 0L);
  }

  /** Of the table's best cached column. */
  public long cachedBlocks(TableKey table) {
    return cache.of(table).values().stream().reduce(0L, Math::max);
  }

  public State state() {
    if (!link.isOpen() || status.server() == null) {
      return State.OFFLINE;
    }
    if (leaving) {
      return State.LEAVING;
    }
    if (overdueMillis() > LAGGING_MILLIS) {
      return State.UNRESPONSIVE;
    }
    return behindMillis > LAGGING_MILLIS ? State.LAGGING : State.READY;
  }

  /** Whether it may be given work, by a query that is patient enough. */
  public boolean isAvailable() {
    return link.isOpen() && status.server() != null && !leaving;
  }

  /** For how long its worker or its server has been frozen, as far as anyone can tell. */
  public long overdueMillis() {
    return Math.max(0, Duration.ofNanos(System.nanoTime() - heardAt).minus(STATUS_DUE).toMillis());
  }

  /** For how long it has been frozen, or behind the primary. */
  public long stalledMillis() {
    return Math.max(behindMillis, overdueMillis());
  }

  boolean isLeaving() {
    return leaving;
  }

  void leave() {
    leaving = true;
  }

  void update(CacheSummary summary) {
    Map<TableKey, Map<String, Long>> blocks = new HashMap<>();
    for (CacheSummary.CachedColumn column : summary.columns()) {
      blocks
          .computeIfAbsent(column.incarnation(), _ -> new HashMap<>())
          .merge(column.source(), column.blocks(), Math::max);
    }
    cache = new Cache(summary, blocks, summary.capacityBytes() - summary.usedBytes());
  }

  /** Lag in time is how long the replica takes to reach where the primary was at some moment. */
  synchronized void update(Message.Status latest, long primaryPosition) {
    long now = System.nanoTime();
    status = latest;
    heardAt = now;
    ServerState seen = latest.server();
    if (seen == null) {
      return;
    }
    server = seen;
    if (seen.primary() || seen.replayed() >= Math.min(replayTarget, primaryPosition)) {
      replayTarget = primaryPosition;
      replayTargetAt = now;
    }
    behindMillis = Duration.ofNanos(now - replayTargetAt).toMillis();
  }
}
