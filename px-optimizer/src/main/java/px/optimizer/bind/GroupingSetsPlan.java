package px.optimizer.bind;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import px.catalog.Unsupported;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;

/**
 * Plans grouping sets as an Append of aggregations over one shared input. Where each aggregate can
 * be had from finer groups, what is shared is the grouping by all keys, not the rows.
 */
final class GroupingSetsPlan {
  private final Binding binding;
  private final Map<Expr, Column> keys;
  private final Map<List<Expr>, Column> groupings;

  /** The maps give the output column of each key, and of each GROUPING(). */
  GroupingSetsPlan(Binding binding, Map<Expr, Column> keys, Map<List<Expr>, Column> groupings) {
    this.binding = binding;
    this.keys = keys;
    this.groupings = groupings;
  }

  Plan plan(
      Plan rows, Map<Expr, Column> keyInputs, List<AggregateCall> calls, List<Set<Expr>> sets) {
    Plan input = rows;
    List<AggregateCall> coarse = calls;
    if (!keys.isEmpty() && calls.stream().allMatch(GroupingSetsPlan::combines)) {
      List<AggregateCall> fine = calls.stream().map(call -> copy(call, column -> column)).toList();
      input =
          new Plan.Aggregate(
              rows, List.copyOf(keyInputs.values()), fine, Plan.Aggregate.Step.SINGLE);
      coarse =
          IntStream.range(0, calls.size())
              .mapToObj(i -> calls.get(i).merging(fine.get(i).output()))
              .toList();
    }
    int id = binding.share("grouping sets", input);
    List<Plan> branches = new ArrayList<>();
    for (Set<Expr> set : sets) {
      branches.add(branch(id, input.outputs(), keyInputs, coarse, set));
    }
    List<Column> outputs = new ArrayList<>(keys.values());
    calls.forEach(call -> outputs.add(call.output()));
    outputs.addAll(groupings.values());
    return new Plan.Append(List.copyOf(branches), List.copyOf(outputs));
  }

  private Plan branch(
      int id,
      List<Column> shared,
      Map<Expr, Column> keyInputs,
      List<AggregateCall> calls,
      Set<Expr> set) {
    Map<Column, Column> copies = new LinkedHashMap<>();
    shared.forEach(column -> copies.put(column, binding.columns.copyOf(column)));
    UnaryOperator<Column> read = column -> Objects.requireNonNull(copies.get(column));
    Function<Expr, Column> readKey = key -> read.apply(Objects.requireNonNull(keyInputs.get(key)));
    List<AggregateCall> own = calls.stream().map(call -> copy(call, read)).toList();
    Plan groups =
        new Plan.Aggregate(
            new Plan.SharedScan(id, List.copyOf(copies.values())),
            set.stream().map(readKey).toList(),
            own,
            Plan.Aggregate.Step.SINGLE);
    Projection row = new Projection(binding, groups);
    keys.forEach((key, output) ->
        row.copy(set.contains(key) ? readKey.apply(key) : Exprs.nullOf(key.type()), output.name()));
    own.forEach(call -> row.column(call.output()));
    groupings.keySet().forEach(asked -> row.copy(Literals.int4(absent(asked, set)), "grouping"));
    return row.plan();
  }

  /** GROUPING()'s value: a bit for each argument, set if it is not a key of this set. */
  private int absent(List<Expr> asked, Set<Expr> set) {
    int bits = 0;
    for (Expr key : asked) {
      if (!keys.containsKey(key)) {
        throw new Unsupported("px cannot match an argument of GROUPING() with a key");
      }
      bits = bits << 1 | (set.contains(key) ? 0 : 1);
    }
    return bits;
  }

  private static boolean combines(AggregateCall call) {
    return call.function() != AggregateCall.Function.OTHER && !call.distinct();
  }

  /** The same call with an output of its own, over other inputs. */
  private AggregateCall copy(AggregateCall call, UnaryOperator<Column> read) {
    return call.with(binding.columns.copyOf(call.output()), read);
  }
}
