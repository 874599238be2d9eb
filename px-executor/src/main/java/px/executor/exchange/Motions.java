package px.executor.exchange;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.executor.run.Exchanges;
import px.executor.run.Execution;
import px.executor.run.KeyFilter;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.motion.Exchange;
import px.motion.Inbox;
import px.motion.Link;
import px.motion.Outbox;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.ProcessReport;
import px.plan.Route;
import px.plan.Site;
import px.plan.SlicedPlan;
import px.plan.SortKey;

/**
 * Both ends of one query's motions in one process. A motion is the channel with its slice's number.
 */
public final class Motions implements Exchanges {
  /** So few parcels are not worth waking more threads for. */
  private static final int PARCELS_FOR_ONE_THREAD = 8;

  private final Exchange exchange;
  private final Link coordinator;
  private final List<Link> workers;
  private final Map<Integer, Inbox> inboxes = new HashMap<>();
  private final Map<Integer, WantedKeys> wanted = new HashMap<>();

  /**
   * Joins a query.
   *
   * @param here which kind of process this is
   * @param workers the link to each of the plan's nodes; a worker needs them only if {@link
   *     #linksWorkers}
   */
  public Motions(
      SlicedPlan plan, Site here, Exchange exchange, Link coordinator, List<Link> workers) {
    this.exchange = exchange;
    this.coordinator = coordinator;
    this.workers = workers;
    for (Plan.Motion motion : plan.motions()) {
      if (destination(motion) == here) {
        inboxes.put(motion.slice(), exchange.inbox(motion.slice(), links(motion.from())));
        if (motion.filtered()) {
          wanted.put(motion.slice(), new WantedKeys(motion, exchange, workers));
        }
      }
    }
  }

  /** Whether any rows go from worker to worker. */
  public static boolean linksWorkers(SlicedPlan plan) {
    return plan.motions().stream()
        .anyMatch(motion -> motion.from() == Site.WORKERS && destination(motion) == Site.WORKERS);
  }

  /** Waits until the receivers of a filtered motion have said which rows they could use. */
  public List<KeyFilter> awaitKeyFilters(int slice) {
    WantedKeys keys = wanted.get(slice);
    return keys == null ? List.of() : keys.await();
  }

  /** Runs a motion's slice, given as a producer, and sends its rows where the motion says. */
  public void send(Plan.Motion motion, Producer slice, Execution execution) {
    List<Outbox> outboxes =
        links(destination(motion)).stream()
            .map(link -> exchange.outbox(motion.slice(), link))
            .toList();
    List<Column> keys = motion.route() instanceof Route.Hash hash ? hash.keys() : null;
    long bytes =
        keys == null || outboxes.size() == 1
            ? sendAll(slice, motion.outputs(), outboxes, execution)
            : sendByHash(slice, motion.outputs(), keys, outboxes, execution);
    execution.profile().count(motion, ProcessReport.Counter.BYTES_SENT, bytes);
    outboxes.forEach(Outbox::end);
  }

  /** Sends every row to each outbox, without ending it, and returns the bytes that took. */
  public static long sendAll(
      Producer rows, List<Column> columns, List<Outbox> outboxes, Execution execution) {
    List<Kind> kinds = Column.kinds(columns);
    return drain(
        rows,
        execution,
        flows -> {
          var flow = new Outflow(kinds, outboxes, new BatchEncoder());
          flows.add(flow);
          return flow;
        });
  }

  private static long sendByHash(
      Producer rows,
      List<Column> columns,
      List<Column> keys,
      List<Outbox> outboxes,
      Execution execution) {
    List<Kind> kinds = Column.kinds(columns);
    int[] channels = keys.stream().mapToInt(columns::indexOf).toArray();
    return drain(
        rows,
        execution,
        flows -> {
          var encoder = new BatchEncoder();
          List<Outflow> nodes =
              outboxes.stream().map(to -> new Outflow(kinds, List.of(to), encoder)).toList();
          flows.addAll(nodes);
          return new HashSplitter(kinds, channels, nodes);
        });
  }

  private static long drain(
      Producer rows, Execution execution, Function<Queue<Outflow>, Sink> newSink) {
    Queue<Outflow> flows = new ConcurrentLinkedQueue<>();
    rows.run(new PerSegment<>(execution, _ -> newSink.apply(flows))::get);
    execution.checkFailure();
    flows.forEach(Outflow::flush);
    return flows.stream().mapToLong(Outflow::bytesSent).sum();
  }

  @Override
  public Producer receive(Plan.Motion motion, List<KeyFilter> keyFilters, Execution execution) {
    WantedKeys keys = wanted.get(motion.slice());
    if (keys != null) {
      keys.tell(keyFilters);
    }
    Inbox inbox = inbox(motion);
    List<SortKey> order =
        motion.route() instanceof Route.Gather gather ? gather.mergeKeys() : List.of();
    // One node sends all rows of a whole query, in an order that only its SQL states.
    boolean arrivesInOrder =
        (motion.input() instanceof Plan.ReplicaSql sql && !sql.isDivided())
            || (!order.isEmpty() && inbox.senders() == 1);
    return sinks -> {
      try (inbox) {
        if (arrivesInOrder) {
          pump(motion, sinks.of(0), Long.MAX_VALUE);
        } else if (order.isEmpty()) {
          receiveInAnyOrder(motion, sinks, execution);
        } else {
          new Merger(streamsOf(inbox), motion.outputs(), order).run(sinks.of(0));
        }
      }
    };
  }

  @Override
  public void abandon(Plan.Motion motion) {
    Inbox inbox = inboxes.get(motion.slice());
    if (inbox != null) {
      inbox.close();
    }
    WantedKeys keys = wanted.get(motion.slice());
    if (keys != null) {
      keys.wantNoRows();
    }
  }

  /** The encoded batches that a motion brings here. */
  public Inbox inbox(Plan.Motion motion) {
    return requireNonNull(inboxes.get(motion.slice()), "the motion does not end here");
  }

  private void receiveInAnyOrder(Plan.Motion motion, Sinks sinks, Execution execution) {
    if (pump(motion, sinks.of(0), PARCELS_FOR_ONE_THREAD)) {
      execution.parallel(
          execution.computeSegments(), segment -> pump(motion, sinks.of(segment), Long.MAX_VALUE));
    }
  }

  /** Passes on up to so many parcels, and tells whether there may be more to pass on. */
  private boolean pump(Plan.Motion motion, Sink sink, long parcels) {
    Inbox inbox = inbox(motion);
    var batch = new BatchDecoder(Column.kinds(motion.outputs()));
    for (long i = 0; i < parcels; i++) {
      byte[] parcel = inbox.receive();
      if (parcel == null || !sink.accept(batch.decode(parcel))) {
        inbox.close();
        return false;
      }
    }
    return true;
  }

  private List<Link> links(Site site) {
    return site == Site.COORDINATOR ? List.of(coordinator) : workers;
  }

  private static Site destination(Plan.Motion motion) {
    return motion.route() instanceof Route.Gather ? Site.COORDINATOR : Site.WORKERS;
  }

  private static List<Supplier<byte @Nullable []>> streamsOf(Inbox inbox) {
    return IntStream.range(0, inbox.senders())
        .<Supplier<byte @Nullable []>>mapToObj(sender -> () -> inbox.receiveFrom(sender))
        .toList();
  }
}
