package px.server.schedule;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import px.server.node.Cpu;
import px.server.node.Failure;
import px.server.node.Message;
import px.server.node.MessageCodec;
import px.server.node.Node;

/** Passes an idle node's bid to the other nodes of an attempt, until one gives up a piece. */
final class TakeOvers {
  private static final Message.GivenUp NOTHING = new Message.GivenUp(null);

  private record Share(Node node, int operator) {}

  private final List<Node> nodes;
  private final int dop;
  private final Predicate<Node> isRunning;
  private final Consumer<Failure> fail;

  /** A node that bids has no piece left to give. */
  private final Set<Share> drained = ConcurrentHashMap.newKeySet();

  TakeOvers(List<Node> nodes, int dop, Predicate<Node> isRunning, Consumer<Failure> fail) {
    this.nodes = nodes;
    this.dop = dop;
    this.isRunning = isRunning;
    this.fail = fail;
  }

  /** Waits for the other nodes' answers. */
  Message.GivenUp find(Node bidder, Message.TakeOver request) {
    drained.add(new Share(bidder, request.operator()));
    for (int step = 1; step < nodes.size(); step++) {
      Node other = nodes.get((nodes.indexOf(bidder) + step) % nodes.size());
      if (isRunning.test(other)
          && !drained.contains(new Share(other, request.operator()))
          && (!request.bid().costsMore() || hasCpuToSpare(bidder, other))) {
        Message.GivenUp answer = ask(other, request);
        if (answer.blocks() != null) {
          return answer;
        }
      }
    }
    return NOTHING;
  }

  /** Reading what another node has cached pays only with a current replica, and on idle cores. */
  private boolean hasCpuToSpare(Node bidder, Node other) {
    Cpu cpu = bidder.status().cpu();
    boolean otherUsesItsCores =
        cpu.coreSet().equals(other.status().cpu().coreSet()) && dop >= cpu.cores();
    return !otherUsesItsCores
        && bidder.status().running().size() * dop <= Math.max(dop, cpu.cores())
        && bidder.stalledMillis() == 0;
  }

  private Message.GivenUp ask(Node node, Message.TakeOver request) {
    try {
      byte[] reply = node.link().request(MessageCodec.encode(request)).join();
      return (Message.GivenUp) MessageCodec.decode(reply);
    } catch (CompletionException _) {
      // It may have given up a piece that nobody will now read.
      fail.accept(new Failure.NodeLost(node.link().peer(), "it did not answer another node"));
      return NOTHING;
    }
  }
}
