package px.executor.run;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import px.plan.Plan;
import px.plan.ProcessReport;
import px.plan.QueryPlan;

/** Counts what each plan node does in this process. Any thread may read it while the query runs. */
public final class Profile {
  private final long startNanos = System.nanoTime();
  private final IdentityHashMap<Plan, Node> nodes = new IdentityHashMap<>();
  private final List<Node> inOrder = new ArrayList<>();

  Profile(QueryPlan query, int segments) {
    for (Plan plan : query.nodes()) {
      var node = new Node(inOrder.size(), segments);
      inOrder.add(node);
      nodes.putIfAbsent(plan, node);
    }
  }

  public void count(Plan plan, ProcessReport.Counter counter, long amount) {
    Node node = node(plan);
    synchronized (node) {
      node.ran = true;
      node.counters.merge(counter, amount, Long::sum);
    }
  }

  /** The same sinks, counting the rows that pass as the node's output. */
  public Sinks counting(Plan plan, Sinks sinks) {
    Node node = node(plan);
    synchronized (node) {
      node.ran = true;
    }
    return segment -> {
      Sink sink = sinks.of(segment);
      Tally tally = node.tallies.get(segment);
      return batch -> {
        tally.lastNanos = System.nanoTime() - startNanos;
        if (tally.rows == 0) {
          tally.firstNanos = tally.lastNanos;
        }
        tally.rows += batch.size();
        return sink.accept(batch);
      };
    };
  }

  public ProcessReport report(String nodeName) {
    List<ProcessReport.Operator> operators = new ArrayList<>();
    for (Node node : inOrder) {
      synchronized (node) {
        if (node.ran) {
          List<ProcessReport.Segment> segments =
              node.tallies.stream()
                  .map(t -> new ProcessReport.Segment(t.rows, t.firstNanos, t.lastNanos))
                  .toList();
          operators.add(
              new ProcessReport.Operator(node.position, segments, Map.copyOf(node.counters)));
        }
      }
    }
    return new ProcessReport(nodeName, operators);
  }

  private Node node(Plan plan) {
    return Objects.requireNonNull(nodes.get(plan), "not a node of this query");
  }

  private static final class Node {
    final int position;
    final List<Tally> tallies;
    final Map<ProcessReport.Counter, Long> counters = new EnumMap<>(ProcessReport.Counter.class);
    boolean ran;

    Node(int position, int segments) {
      this.position = position;
      this.tallies = Stream.generate(Tally::new).limit(segments).toList();
    }
  }

  /** Written by one segment without a lock, so a reader may see it a little stale. */
  private static final class Tally {
    long rows;
    long firstNanos;
    long lastNanos;
  }
}
