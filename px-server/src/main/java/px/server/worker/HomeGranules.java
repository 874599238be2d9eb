package px.server.worker;

import static java.util.Collections.synchronizedMap;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import px.executor.run.Backlog;
import px.executor.run.BlockRange;
import px.executor.run.Granules;
import px.plan.Plan;
import px.server.node.Homes;
import px.server.node.Message;

/** Each node reads the granules whose home it is, and then bids for those of slower nodes. */
final class HomeGranules implements Granules {
  private final Message.Start start;
  private final int[] ordinals;
  private final int self;
  private final int cores;
  private final UnaryOperator<Message> coordinator;
  private final Map<Plan, Backlog<?>> backlogs = synchronizedMap(new IdentityHashMap<>());
  private final Map<Integer, Homes> homes = new ConcurrentHashMap<>();

  /** For the node at this position among the peers; -1 for the coordinator, which reads all. */
  HomeGranules(Message.Start start, int self, UnaryOperator<Message> coordinator) {
    this.start = start;
    this.ordinals =
        self < 0 ? new int[1] : start.peers().stream().mapToInt(Message.Peer::ordinal).toArray();
    this.self = Math.max(0, self);
    this.cores = self < 0 ? Granules.super.cores() : start.peers().get(self).cores();
    this.coordinator = coordinator;
  }

  @Override
  public int blocksPerGranule() {
    return start.blocksPerGranule();
  }

  @Override
  public boolean isMine(int relation, int granule) {
    return homes.computeIfAbsent(relation, _ -> new Homes(ordinals, relation)).of(granule) == self;
  }

  @Override
  public int node() {
    return self;
  }

  @Override
  public int nodes() {
    return ordinals.length;
  }

  @Override
  public int cores() {
    return cores;
  }

  @Override
  public boolean share(Plan operator, Backlog<?> backlog) {
    return nodes() > 1 && backlogs.putIfAbsent(operator, backlog) == null;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Two operators may be equal, and each has its own work.
  public Optional<BlockRange> takeOver(Plan operator, Bid bid) {
    List<Plan> all = start.plan().query().nodes();
    int position =
        IntStream.range(0, all.size()).filter(i -> all.get(i) == operator).findAny().orElseThrow();
    Message reply = coordinator.apply(new Message.TakeOver(start.run(), position, bid));
    return Optional.ofNullable(((Message.GivenUp) reply).blocks());
  }

  /** Answers another node's bid. */
  Optional<BlockRange> giveUp(Message.TakeOver request) {
    Plan operator = start.plan().query().nodes().get(request.operator());
    return Optional.ofNullable(backlogs.get(operator))
        .flatMap(backlog -> backlog.giveUp(request.bid()));
  }
}
