package px.executor.operator.aggregate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.executor.hash.KeyTable;
import px.executor.kernel.Kernel;
import px.executor.kernel.Moments;
import px.executor.operator.sort.Sorter;
import px.executor.rows.Channels;
import px.executor.rows.Rows;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.Replica;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.executor.zone.Zones;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.Routine;
import px.plan.SessionSettings;
import px.plan.SortKey;
import px.plan.Type;
import px.plan.value.Zone;

/** Evaluates any aggregate over rows that are all at hand, each with its group's number. */
public final class GroupedCalls {
  private final List<Column> layout;
  private final Replica replica;
  private final Memory memory;
  private final SessionSettings settings;

  public GroupedCalls(List<Column> layout, Execution execution) {
    this.layout = layout;
    this.replica = execution.services().replica();
    this.memory = execution.memory();
    this.settings = execution.settings();
  }

  /** Whether the call is computed without sending its rows to PostgreSQL. */
  public static boolean isNative(AggregateCall call, SessionSettings settings) {
    return call.function() != AggregateCall.Function.OTHER
        || formulaOf(call) != null
        || OrderedAggregate.of(call, settings, () -> Zone.UTC) != null;
  }

  private static @Nullable Kernel formulaOf(AggregateCall call) {
    return Routine.ofMoments(call).map(of -> Moments.statistic(of.name())).orElse(null);
  }

  public Vector evaluate(AggregateCall call, Rows rows, int[] groups, int groupCount) {
    if (call.function() == AggregateCall.Function.OTHER) {
      OrderedAggregate known =
          OrderedAggregate.of(call, settings, new Zones(settings, () -> replica)::session);
      Vector results =
          known == null
              ? statistic(call, rows, groups, groupCount)
              : evaluateInOrder(known, call, rows, groups, groupCount);
      return results == null
          ? replica.aggregate(call, columns(call.inputs(), rows), groups, rows.size(), groupCount)
          : results;
    }
    Vector values = new Argument(call, layout).of(rows);
    if (!Accumulator.existsFor(call)) {
      return extremeByRank(call, values, groups, rows.size(), groupCount);
    }
    Accumulator accumulator = Accumulator.of(call);
    if (call.distinct()) {
      Vector comparable = equatable(call.arguments().getFirst().type(), values, rows.size());
      int[] firsts = firstOfEach(List.of(asVector(groups, groupCount), comparable), rows.size());
      accumulator.add(
          Rows.pick(values, firsts, firsts.length),
          pick(groups, firsts),
          firsts.length,
          groupCount);
    } else {
      accumulator.add(values, groups, rows.size(), groupCount);
    }
    return accumulator.results(groupCount);
  }

  /** Null if the call is no statistic of floats, or if they could overflow. */
  private @Nullable Vector statistic(AggregateCall call, Rows rows, int[] groups, int groupCount) {
    Kernel formula = formulaOf(call);
    var sums = new MomentSums();
    if (formula == null
        || !sums.tryAdd(new Argument(call, layout).of(rows), groups, rows.size(), groupCount)) {
      return null;
    }
    var results = new Vector(Kind.FLOAT8, groupCount);
    formula.apply(new Vector[] {sums.results(groupCount)}, groupCount, results);
    return results;
  }

  private Vector evaluateInOrder(
      OrderedAggregate function, AggregateCall call, Rows rows, int[] groups, int groupCount) {
    Column filter = call.filter();
    Vector passes = filter == null ? null : rows.vector(Channels.of(filter, layout));
    List<Vector> values = columns(OrderedAggregate.valuesOf(call), rows);
    List<SortKey> keys =
        new ArrayList<>(List.of(SortKey.ascending(new Column(0, "group", Type.INT4))));
    keys.addAll(call.order());
    if (call.distinct()) {
      call.arguments().stream()
          .filter(argument -> call.order().stream().noneMatch(key -> key.column().equals(argument)))
          .forEach(argument -> keys.add(SortKey.ascending(argument)));
    }
    List<Vector> keyValues = new ArrayList<>(List.of(asVector(groups, groupCount)));
    keyValues.addAll(columns(keys.stream().skip(1).map(SortKey::column).toList(), rows));
    Sorter.Sorted sorted = Sorter.sort(keys, keyValues, rows.size(), Plan.Limit.ALL, replica);
    int[] order =
        rowsThatCount(
            sorted,
            call.distinct() ? keys.size() : Integer.MAX_VALUE,
            row ->
                (function.takesNulls() || !values.getFirst().isNull(row))
                    && (passes == null || (!passes.isNull(row) && passes.words()[row] != 0)));

    var results = new VectorBuilder(call.output().type().kind());
    try (var reservation = memory.reserve()) {
      reservation.resize(OrderedAggregate.resultBytes(call, values, rows.size(), groupCount));
      int end = 0;
      for (int group = 0; group < groupCount; group++) {
        int start = end;
        while (end < order.length && groups[order[end]] == group) {
          end++;
        }
        if (start == end) {
          results.appendNull();
        } else {
          function.append(values, order, start, end, results);
        }
      }
    }
    return results.build();
  }

  /** Of the wanted rows that agree in so many keys, only the first. */
  private static int[] rowsThatCount(Sorter.Sorted sorted, int keys, IntPredicate wanted) {
    int[] order = new int[sorted.order().length];
    int count = 0;
    boolean taken = false;
    for (int at = 0; at < order.length; at++) {
      taken &= sorted.sharedKeys()[at] >= keys;
      if (!taken && wanted.test(sorted.order()[at])) {
        order[count++] = sorted.order()[at];
        taken = true;
      }
    }
    return Arrays.copyOf(order, count);
  }

  private Vector extremeByRank(
      AggregateCall call, Vector values, int[] groups, int count, int groupCount) {
    long[] ranks = replica.ranks(call.arguments().getFirst().type(), values, count);
    int direction = call.function() == AggregateCall.Function.MAX ? 1 : -1;
    int[] best = new int[groupCount];
    Arrays.fill(best, -1);
    for (int row = 0; row < count; row++) {
      int current = best[groups[row]];
      if (!values.isNull(row)
          && (current < 0 || Long.compare(ranks[row], ranks[current]) == direction)) {
        best[groups[row]] = row;
      }
    }
    var results = new Vector(values.kind(), groupCount);
    results.gatherOrNull(values, best, groupCount);
    return results;
  }

  /** The columns in a form whose equality the engine can tell. */
  Rows equatable(List<Column> keys, Rows rows) {
    return new Rows(
        keys.stream()
            .map(key -> equatable(key.type(), rows.vector(Channels.of(key, layout)), rows.size()))
            .toList(),
        rows.size());
  }

  private Vector equatable(Type type, Vector values, int count) {
    if (type.equatesNatively() || count == 0) {
      return values;
    }
    var ranks = new Vector(Kind.INT8, count);
    System.arraycopy(replica.ranks(type, values, count), 0, ranks.words(), 0, count);
    ranks.addNulls(values, count);
    return ranks;
  }

  private List<Vector> columns(List<Column> wanted, Rows rows) {
    return Channels.vectors(rows, Channels.of(wanted, layout));
  }

  private static int[] firstOfEach(List<Vector> keys, int count) {
    var rows = new Rows(keys, count);
    var table = new KeyTable(rows.kinds());
    int[] ids = table.assignAll(rows);
    return firstRows(ids, table.size());
  }

  static int[] firstRows(int[] groups, int groupCount) {
    int[] firsts = new int[groupCount];
    for (int row = groups.length - 1; row >= 0; row--) {
      firsts[groups[row]] = row;
    }
    return firsts;
  }

  private static int[] pick(int[] values, int[] rows) {
    return IntStream.of(rows).map(row -> values[row]).toArray();
  }

  private static Vector asVector(int[] groups, int groupCount) {
    var vector = new Vector(Kind.INT4, groups.length);
    Arrays.setAll(vector.words(), row -> groups[row]);
    vector.setBounds(0, groupCount);
    return vector;
  }
}
