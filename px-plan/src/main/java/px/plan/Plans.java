package px.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Walks and rebuilds plans. */
public final class Plans {
  private Plans() {}

  public static List<Plan> inputs(Plan plan) {
    return switch (plan) {
      case Plan.Scan _, Plan.Values _, Plan.SharedScan _, Plan.ReplicaSql _ -> List.of();
      case Plan.Filter filter -> List.of(filter.input());
      case Plan.Project project -> List.of(project.input());
      case Plan.Join join -> List.of(join.left(), join.right());
      case Plan.Aggregate aggregate -> List.of(aggregate.input());
      case Plan.Window window -> List.of(window.input());
      case Plan.Sort sort -> List.of(sort.input());
      case Plan.Limit limit -> List.of(limit.input());
      case Plan.Append append -> append.inputs();
      case Plan.Generate generate -> List.of(generate.input());
      case Plan.Motion motion -> List.of(motion.input());
    };
  }

  /** The node over other inputs; the same instance if {@code f} changes none. */
  public static Plan mapInputs(Plan plan, UnaryOperator<Plan> f) {
    List<Plan> before = inputs(plan);
    List<Plan> after = map(before, f);
    for (int i = 0; i < before.size(); i++) {
      if (!isSameInstance(before.get(i), after.get(i))) {
        return withInputs(plan, after);
      }
    }
    return plan;
  }

  /** Tells in constant time that a rewrite changed nothing. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean isSameInstance(Plan first, Plan second) {
    return first == second;
  }

  public static Plan withInputs(Plan plan, List<Plan> inputs) {
    return switch (plan) {
      case Plan.Scan _, Plan.Values _, Plan.SharedScan _, Plan.ReplicaSql _ -> plan;
      case Plan.Filter p -> new Plan.Filter(inputs.getFirst(), p.condition());
      case Plan.Project p -> new Plan.Project(inputs.getFirst(), p.assignments());
      case Plan.Join p ->
          new Plan.Join(
              p.kind(), inputs.getFirst(), inputs.getLast(), p.keys(), p.condition(), p.mark());
      case Plan.Aggregate p -> new Plan.Aggregate(inputs.getFirst(), p.keys(), p.calls(), p.step());
      case Plan.Window p -> new Plan.Window(inputs.getFirst(), p.partition(), p.order(), p.calls());
      case Plan.Sort p -> new Plan.Sort(inputs.getFirst(), p.keys(), p.limit());
      case Plan.Limit p -> new Plan.Limit(inputs.getFirst(), p.offset(), p.count());
      case Plan.Append p -> new Plan.Append(inputs, p.outputs());
      case Plan.Generate p ->
          new Plan.Generate(inputs.getFirst(), p.call(), p.results(), p.ordinality(), p.outer());
      case Plan.Motion p ->
          new Plan.Motion(inputs.getFirst(), p.slice(), p.from(), p.route(), p.filtered());
    };
  }

  /** Applies {@code f} to every node, inputs first. */
  public static Plan rewrite(Plan plan, UnaryOperator<Plan> f) {
    return f.apply(mapInputs(plan, input -> rewrite(input, f)));
  }

  /** Visits every node, each before its inputs. */
  public static void forEach(Plan plan, Consumer<Plan> action) {
    action.accept(plan);
    for (Plan input : inputs(plan)) {
      forEach(input, action);
    }
  }

  public static boolean any(Plan plan, Predicate<Plan> test) {
    if (test.test(plan)) {
      return true;
    }
    for (Plan input : inputs(plan)) {
      if (any(input, test)) {
        return true;
      }
    }
    return false;
  }

  public static List<Plan.Scan> scans(Plan plan) {
    List<Plan.Scan> scans = new ArrayList<>();
    forEach(
        plan,
        node -> {
          if (node instanceof Plan.Scan scan) {
            scans.add(scan);
          }
        });
    return scans;
  }

  /** The oids of the relations that this one node reads. */
  public static List<Integer> relations(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> scan.leaves();
      case Plan.ReplicaSql sql ->
          sql.isDivided() ? concat(List.of(sql.driver()), sql.wholeTables()) : sql.wholeTables();
      default -> List.of();
    };
  }

  /** The expressions that this one node evaluates. */
  public static List<Expr> expressions(Plan plan) {
    return switch (plan) {
      case Plan.Scan p -> List.of(p.filter());
      case Plan.Values p -> p.rows().stream().flatMap(List::stream).toList();
      case Plan.Filter p -> List.of(p.condition());
      case Plan.Project p -> map(p.assignments(), Plan.Assignment::value);
      case Plan.Join p -> List.of(p.condition());
      case Plan.Generate p -> p.call().arguments();
      case Plan.SharedScan _,
          Plan.Aggregate _,
          Plan.Window _,
          Plan.Sort _,
          Plan.Limit _,
          Plan.Append _,
          Plan.ReplicaSql _,
          Plan.Motion _ ->
          List.of();
    };
  }

  /** The node with {@code f} applied to its {@link #expressions}. */
  public static Plan mapExpressions(Plan plan, UnaryOperator<Expr> f) {
    return switch (plan) {
      case Plan.Scan p -> scanWith(p, p.fields(), f.apply(p.filter()), p.outputs());
      case Plan.Values p -> new Plan.Values(map(p.rows(), row -> map(row, f)), p.outputs());
      case Plan.Filter p -> new Plan.Filter(p.input(), f.apply(p.condition()));
      case Plan.Project p ->
          new Plan.Project(
              p.input(),
              map(p.assignments(), a -> new Plan.Assignment(a.column(), f.apply(a.value()))));
      case Plan.Join p ->
          new Plan.Join(p.kind(), p.left(), p.right(), p.keys(), f.apply(p.condition()), p.mark());
      case Plan.Generate p ->
          new Plan.Generate(
              p.input(),
              (Expr.Call) Exprs.mapChildren(p.call(), f),
              p.results(),
              p.ordinality(),
              p.outer());
      case Plan.SharedScan _,
          Plan.Aggregate _,
          Plan.Window _,
          Plan.Sort _,
          Plan.Limit _,
          Plan.Append _,
          Plan.ReplicaSql _,
          Plan.Motion _ ->
          plan;
    };
  }

  /** Another reading of the same relations. */
  public static Plan.Scan scanWith(
      Plan.Scan scan, List<Plan.Field> fields, Expr filter, List<Column> outputs) {
    return new Plan.Scan(
        scan.table(),
        scan.name(),
        scan.alias(),
        scan.leaves(),
        fields,
        filter,
        outputs,
        scan.full());
  }

  /** The same reading of other leaves, or by other nodes. */
  public static Plan.Scan scanOf(Plan.Scan scan, List<Integer> leaves, boolean full) {
    return new Plan.Scan(
        scan.table(),
        scan.name(),
        scan.alias(),
        leaves,
        scan.fields(),
        scan.filter(),
        scan.outputs(),
        full);
  }

  /** The rows for which all terms hold; the input itself if there are none. */
  public static Plan filter(Plan input, List<? extends Expr> terms) {
    Expr condition = Exprs.and(terms);
    return condition.equals(Exprs.TRUE) ? input : new Plan.Filter(input, condition);
  }

  /** A join without keys or a mark. */
  public static Plan.Join join(JoinKind kind, Plan left, Plan right, Expr condition) {
    return new Plan.Join(kind, left, right, List.of(), condition, null);
  }

  /** Outputs exactly these columns of the input. */
  public static Plan.Project select(Plan input, List<Column> columns) {
    return new Plan.Project(input, map(columns, column -> new Plan.Assignment(column, column)));
  }

  /** Outputs the input's columns and these; the input itself if there are none. */
  public static Plan extend(Plan input, List<Plan.Assignment> added) {
    if (added.isEmpty()) {
      return input;
    }
    List<Plan.Assignment> all = new ArrayList<>(select(input, input.outputs()).assignments());
    all.addAll(added);
    return new Plan.Project(input, all);
  }

  /** Like {@code stream().map(f).toList()}, at a fraction of the cost for short lists. */
  public static <T, R> List<R> map(List<T> items, Function<? super T, ? extends R> f) {
    List<R> mapped = new ArrayList<>(items.size());
    for (T item : items) {
      mapped.add(f.apply(item));
    }
    return Collections.unmodifiableList(mapped);
  }

  public static <T> List<T> concat(List<? extends T> first, List<? extends T> second) {
    List<T> all = new ArrayList<>(first.size() + second.size());
    all.addAll(first);
    all.addAll(second);
    return Collections.unmodifiableList(all);
  }

  /** The first operator from the top that is not a projection. */
  public static Plan withoutProjections(Plan plan) {
    return plan instanceof Plan.Project project ? withoutProjections(project.input()) : plan;
  }
}
