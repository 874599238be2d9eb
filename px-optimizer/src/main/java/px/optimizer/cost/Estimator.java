package px.optimizer.cost;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import px.hints.Rows;
import px.optimizer.Environment;
import px.optimizer.analysis.Constants;
import px.optimizer.analysis.Equality;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Type;
import px.plan.WindowCall;

/** Estimates the rows of a plan, over all nodes together, and the values in its columns. */
public final class Estimator {
  private static final double GENERATED_ROWS = 5;

  private final Environment environment;
  private final Function<Integer, Plan> shared;
  private final Tables tables;
  private final IdentityHashMap<Plan, Double> knownRows = new IdentityHashMap<>();
  private final IdentityHashMap<Expr, Double> scanShares = new IdentityHashMap<>();
  private final Map<Column, Spread> fieldSpreads = new HashMap<>();

  private final Map<Column, Spread> derivedSpreads = new HashMap<>();
  private final Map<Column, Expr> computedFields = new HashMap<>();
  private final IdentityHashMap<Plan, Plan> sources = new IdentityHashMap<>();

  /** For {@link PostgresCosts#ofAll}, which each way to divide a plan asks about its parts. */
  final IdentityHashMap<Plan, Double> knownPostgresCosts = new IdentityHashMap<>();

  public Estimator(Environment environment, Function<Integer, Plan> shared) {
    this.environment = environment;
    this.shared = shared;
    this.tables = new Tables(environment);
  }

  public Tables tables() {
    return tables;
  }

  /** At least 1. */
  public double rows(Plan plan) {
    Double rows = knownRows.get(plan);
    if (rows == null) {
      rows = Math.max(1, estimate(plan));
      knownRows.put(plan, rows);
    }
    return rows;
  }

  /** Records that a piece of SQL gives the rows of a plan. */
  public void standsFor(Plan.ReplicaSql sql, Plan source) {
    sources.put(sql, source);
  }

  public Plan sourceOf(Plan.ReplicaSql sql) {
    return Objects.requireNonNull(sources.get(sql));
  }

  /** Records that a computed field is an expression over others, which the scan may then drop. */
  public void standsFor(Column field, Expr value, Plan.Scan scan) {
    fieldSpreads.put(field, spread(value, column -> unfiltered(scan, column), tables.rows(scan)));
    computedFields.put(field, Exprs.substitute(value, computedFields));
  }

  private double estimate(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> tables.rows(scan) * shareOf(scan, scan.filter());
      case Plan.Values values -> values.rows().size();
      case Plan.SharedScan scan -> rows(shared.apply(scan.id()));
      case Plan.Filter(Plan input, Expr condition) ->
          rows(input) * selectivity(input).of(condition);
      case Plan.Join join -> joinRows(join);
      case Plan.Aggregate aggregate -> {
        int copies =
            aggregate.step() == Plan.Aggregate.Step.PARTIAL ? environment.nodes().size() : 1;
        double groups = groups(aggregate.input(), aggregate.keys()) * copies;
        yield aggregate.keys().isEmpty() ? copies : Math.min(groups, rows(aggregate.input()));
      }
      case Plan.Sort sort -> Math.min(rows(sort.input()), (double) sort.limit());
      case Plan.Limit limit ->
          Math.min(rows(limit.input()) - (double) limit.offset(), (double) limit.count());
      case Plan.Append append -> append.inputs().stream().mapToDouble(this::rows).sum();
      case Plan.Generate generate -> rows(generate.input()) * generatedRows(generate.call());
      case Plan.Project _, Plan.Window _, Plan.Motion _ -> rows(Plans.inputs(plan).getFirst());
      case Plan.ReplicaSql sql -> rows(sourceOf(sql));
    };
  }

  /** The share of a scan's rows that pass a condition on its fields. */
  public double shareOf(Plan.Scan scan, Expr condition) {
    Double share = scanShares.get(condition);
    if (share == null) {
      Function<Column, @Nullable Spread> fields =
          c -> fieldSpreads.containsKey(c) ? fieldSpreads.get(c) : unfiltered(scan, c);
      Expr original =
          computedFields.isEmpty() ? condition : Exprs.substitute(condition, computedFields);
      share = new Selectivity(expr -> spread(expr, fields, tables.rows(scan))).of(original);
      scanShares.put(condition, share);
    }
    return share;
  }

  private static double generatedRows(Expr.Call call) {
    List<Expr> arguments = call.arguments();
    if (call.routine().name().equals("generate_series")
        && arguments.size() == 2
        && arguments.getFirst() instanceof Expr.Const(Type type, String from)
        && arguments.getLast() instanceof Expr.Const(_, String to)
        && from != null
        && to != null) {
      double count = Constants.position(type, to) - Constants.position(type, from) + 1;
      return Double.isFinite(count) ? count : GENERATED_ROWS;
    }
    return GENERATED_ROWS;
  }

  /** For conditions on the rows of a plan. */
  public Selectivity selectivity(Plan plan) {
    return new Selectivity(expr -> spread(plan, expr));
  }

  private double joinRows(Plan.Join join) {
    Plan left = join.left();
    Plan right = join.right();
    List<JoinRows.Key> keys = new ArrayList<>();
    join.keys()
        .forEach(k -> keys.add(new JoinRows.Key(spread(left, k.left()), spread(right, k.right()))));
    double residual = 1;
    for (Expr term : Exprs.conjuncts(join.condition())) {
      Equality equality = Equality.against(term, right.outputs()).orElse(null);
      if (equality != null) {
        keys.add(new JoinRows.Key(spread(left, equality.left()), spread(right, equality.right())));
      } else {
        residual *=
            new Selectivity(expr -> spread(expr, c -> either(join, c), rows(left))).of(term);
      }
    }
    double rows = JoinRows.of(join.kind(), rows(left), rows(right), keys, residual);
    return environment.hints().rows().isEmpty() ? rows : hinted(aliases(join), rows);
  }

  /** An estimate for the join of these relations, corrected as the hints ask. */
  public double hinted(Set<String> aliases, double rows) {
    for (Rows hint : environment.hints().rows()) {
      if (hint.relations().equals(aliases)) {
        return hint.apply(rows);
      }
    }
    return rows;
  }

  /** The names by which hints know the relations in a plan. */
  public static Set<String> aliases(Plan plan) {
    return new HashSet<>(Plans.map(Plans.scans(plan), Plan.Scan::alias));
  }

  /** How many combinations of these columns' values the plan's rows have. */
  public double groups(Plan plan, Collection<Column> keys) {
    double groups = 1;
    Map<Integer, Double> byScan = new HashMap<>();
    for (Column key : keys) {
      Spread spread = spread(plan, key);
      Spread.Source source = spread.source();
      if (source == null) {
        groups *= spread.distinct();
      } else {
        byScan.merge(source.scan(), spread.distinct(), (a, b) -> Math.min(a * b, source.rows()));
      }
    }
    for (double combinations : byScan.values()) {
      groups *= combinations;
    }
    return Math.min(groups, rows(plan));
  }

  /** The bytes in a row. */
  public double width(Plan plan) {
    return plan.outputs().stream().mapToDouble(column -> spread(plan, column).width()).sum();
  }

  /** Of an expression over the rows of a plan. */
  public Spread spread(Plan plan, Expr expr) {
    return spread(expr, column -> find(plan, column), rows(plan));
  }

  /** Of an expression over so many rows, given what is known of their columns. */
  public static Spread spread(Expr expr, Function<Column, @Nullable Spread> columns, double rows) {
    return switch (expr) {
      case Column column -> {
        Spread known = columns.apply(column);
        yield known != null
            ? known
            : Spread.of(column.type().kind() == Kind.BOOL ? 2 : rows, column.type());
      }
      case Expr.Const constant -> Spread.of(1, constant.type());
      case Expr.Relabel relabel -> spread(relabel.operand(), columns, rows);
      case Expr.Case c -> {
        double distinct = spread(c.otherwise(), columns, rows).distinct();
        for (Expr.When when : c.whens()) {
          distinct += spread(when.result(), columns, rows).distinct();
        }
        yield Spread.of(Math.min(distinct, rows), c.type());
      }
      default -> {
        double distinct = 1;
        for (Expr child : Exprs.children(expr)) {
          distinct *= spread(child, columns, rows).distinct();
        }
        yield Spread.of(Math.min(Math.min(distinct, rows), mostValues(expr)), expr.type());
      }
    };
  }

  /** Functions that cut times and strings down leave few values, and are what people group by. */
  private static double mostValues(Expr expr) {
    if (expr.type().kind() == Kind.BOOL) {
      return 2;
    } else if (expr instanceof Expr.Call call
        && "%".equals(call.routine().operator())
        && call.arguments().getLast() instanceof Expr.Const(Type type, String divisor)
        && divisor != null
        && type.kind().isInteger()) {
      return Math.max(1, Math.abs(Constants.position(type, divisor)));
    }
    return switch (expr instanceof Expr.Call call ? call.routine().name() : "") {
      case "extract", "date_part" -> 24;
      case "date_trunc", "date", "to_char", "substring", "substr", "left" -> 500;
      default -> Double.MAX_VALUE;
    };
  }

  /** Of a column that the plan or one of its inputs defines; null for any other. */
  private @Nullable Spread find(Plan plan, Column column) {
    Spread spread =
        switch (plan) {
          case Plan.Scan scan ->
              narrow(unfiltered(scan, column), column, scan.filter(), term -> shareOf(scan, term));
          case Plan.Filter(Plan input, Expr condition) ->
              narrow(find(input, column), column, condition, selectivity(input)::of);
          case Plan.Project project -> assigned(project, column);
          case Plan.Join join -> joined(join, column);
          case Plan.SharedScan scan -> atPosition(scan, column, List.of(shared.apply(scan.id())));
          case Plan.Append append -> atPosition(append, column, append.inputs());
          case Plan.Values _ -> null;
          case Plan.ReplicaSql sql -> find(sourceOf(sql), column);
          case Plan.Generate generate when generate.results().contains(column) ->
              Spread.of(
                  Math.max(Tables.UNKNOWN_DISTINCT, generatedRows(generate.call())), column.type());
          case Plan.Aggregate aggregate -> aggregated(aggregate, column);
          case Plan.Window window -> find(window.input(), sourceOf(window, column));
          case Plan.Sort _, Plan.Limit _, Plan.Generate _, Plan.Motion _ ->
              find(Plans.inputs(plan).getFirst(), column);
        };
    return spread == null ? null : spread.within(rows(plan));
  }

  private @Nullable Spread aggregated(Plan.Aggregate aggregate, Column column) {
    for (AggregateCall call : aggregate.calls()) {
      if (call.output().equals(column)) {
        return switch (call.function()) {
          case COUNT, SUM_OF_COUNTS -> Spread.of(Tables.UNKNOWN_DISTINCT, column.type());
          case ANY_VALUE -> find(aggregate.input(), call.arguments().getFirst());
          case SUM, MIN, MAX, MOMENTS, OTHER -> null;
        };
      }
    }
    return find(aggregate.input(), column);
  }

  /** The column whose values a window function only picks among; otherwise the column itself. */
  private static Column sourceOf(Plan.Window window, Column column) {
    for (WindowCall call : window.calls()) {
      if (call.output().equals(column)) {
        return switch (call) {
          case WindowCall.Aggregated(AggregateCall of, _) when of.isExtreme() ->
              of.arguments().getFirst();
          case WindowCall.BuiltIn of
              when of.function() != WindowCall.Function.NTILE && !of.arguments().isEmpty() ->
              of.arguments().getFirst();
          default -> column;
        };
      }
    }
    return column;
  }

  private @Nullable Spread unfiltered(Plan.Scan scan, Column column) {
    for (Plan.Field field : scan.fields()) {
      if (field.column().equals(column)) {
        return fieldSpreads.computeIfAbsent(column, _ -> tables.spread(scan, field));
      }
    }
    return null;
  }

  private static @Nullable Spread narrow(
      @Nullable Spread spread, Column column, Expr condition, ToDoubleFunction<Expr> shares) {
    if (spread == null || !Exprs.usesAny(condition, List.of(column))) {
      return spread;
    }
    List<Expr> own =
        Exprs.conjuncts(condition).stream()
            .filter(t -> Exprs.usesOnly(t, List.of(column)))
            .toList();
    return own.isEmpty() ? spread : spread.narrowed(shares.applyAsDouble(Exprs.and(own)));
  }

  private @Nullable Spread assigned(Plan.Project project, Column column) {
    for (Plan.Assignment assignment : project.assignments()) {
      if (assignment.column().equals(column)) {
        Supplier<Spread> spread = () -> spread(project.input(), assignment.value());
        return assignment.value() instanceof Column ? spread.get() : once(column, spread);
      }
    }
    return null;
  }

  /** For a column that is made of several, which would otherwise take exponential time. */
  private Spread once(Column column, Supplier<Spread> estimate) {
    Spread known = derivedSpreads.get(column);
    if (known == null) {
      known = estimate.get();
      derivedSpreads.put(column, known);
    }
    return known;
  }

  private @Nullable Spread either(Plan.Join join, Column column) {
    Spread left = find(join.left(), column);
    return left != null ? left : find(join.right(), column);
  }

  /** A key that must match has no more values than the other side has rows. */
  private @Nullable Spread joined(Plan.Join join, Column column) {
    Spread spread = either(join, column);
    for (Plan.JoinKey key : join.keys()) {
      if (spread != null && key.left().equals(column) && !join.kind().keepsUnmatchedLeft()) {
        spread = spread.within(rows(join.right()));
      } else if (spread != null
          && key.right().equals(column)
          && !join.kind().keepsUnmatchedRight()) {
        spread = spread.within(rows(join.left()));
      }
    }
    return spread;
  }

  /** The inputs of a union usually draw on the same values, so the richest speaks for all. */
  private @Nullable Spread atPosition(Plan plan, Column column, List<Plan> sources) {
    int position = plan.outputs().indexOf(column);
    return position < 0 ? null : once(column, () -> richest(sources, position, column.type()));
  }

  private Spread richest(List<Plan> sources, int position, Type type) {
    Spread richest = Spread.of(sources.size(), type);
    for (Plan source : sources) {
      Spread spread = spread(source, source.outputs().get(position));
      richest = spread.distinct() >= richest.distinct() ? spread : richest;
    }
    return richest;
  }
}
