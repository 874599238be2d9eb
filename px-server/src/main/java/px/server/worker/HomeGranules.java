package px.server.worker;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import px.executor.run.Granules;
import px.plan.Plan;
import px.server.node.Homes;
import px.server.node.Message;

/** Each node reads the granules whose home it is, among the nodes of the query. */
final class HomeGranules implements Granules {
  private final Message.Start start;
  private final int[] ordinals;
  private final int self;
  private final ToIntFunction<Message.Claim> coordinator;
  private final Map<Integer, Homes> homes = new ConcurrentHashMap<>();

  /** For the node at this position among the peers; -1 for the coordinator, which reads all. */
  HomeGranules(Message.Start start, int self, ToIntFunction<Message.Claim> coordinator) {
    this.start = start;
    this.ordinals =
        self < 0 ? new int[1] : start.peers().stream().mapToInt(Message.Peer::ordinal).toArray();
    this.self = Math.max(0, self);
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
  @SuppressWarnings("ReferenceEquality") // Two operators may be equal, and each has its own work.
  public IntSupplier sharedPieces(Plan operator, int perNode) {
    if (nodes() == 1 || perNode <= start.plan().dop()) {
      return ownPieces(perNode); // All of them start at once, so none would be left to take over.
    }
    List<Plan> all = start.plan().query().nodes();
    int position =
        IntStream.range(0, all.size()).filter(i -> all.get(i) == operator).findAny().orElseThrow();
    var claim = new Message.Claim(start.run(), position, self, perNode);
    return () -> coordinator.applyAsInt(claim);
  }
}
