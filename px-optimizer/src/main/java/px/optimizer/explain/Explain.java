package px.optimizer.explain;

import com.google.errorprone.annotations.FormatMethod;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.optimizer.OptimizedPlan;
import px.optimizer.cost.Estimate;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;
import px.plan.Site;
import px.plan.SlicedPlan;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes the rows of EXPLAIN. As in PostgreSQL, filters and projections show as details of the
 * operator beneath them.
 */
public final class Explain {
  private static final String OPTIMIZER = "PolarDB PX Optimizer";
  private static final ObjectWriter JSON =
      JsonMapper.shared()
          .writer()
          .with(
              new DefaultPrettyPrinter(
                      Separators.createDefaultInstance()
                          .withObjectNameValueSpacing(Separators.Spacing.AFTER))
                  .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));

  private final OptimizedPlan optimized;
  private final ExplainOptions options;
  private final @Nullable Actuals actuals;
  private final ExprText text;
  private final OperatorText operators;
  private final IdentityHashMap<Plan, Integer> positions = new IdentityHashMap<>();
  private final Map<Integer, Plan> unprinted = new HashMap<>();
  private final List<Site> sites = new ArrayList<>();
  private int initPlans;

  private Explain(OptimizedPlan optimized, ExplainOptions options, @Nullable Execution execution) {
    this.optimized = optimized;
    this.options = options;
    this.actuals = execution == null ? null : new Actuals(execution, options);
    QueryPlan query = optimized.sliced().query();
    List<Plan> nodes = query.nodes();
    List<Plan> printed = new ArrayList<>(nodes);
    for (Plan node : nodes) {
      if (node instanceof Plan.ReplicaSql sql) {
        Plans.forEach(optimized.sourceOf(sql), printed::add);
      }
    }
    this.text = new ExprText(printed, options.verbose());
    this.operators = new OperatorText(optimized.sliced(), text, options.verbose());
    locate(query.root(), Site.COORDINATOR);
    for (QueryPlan.Shared definition : query.shared()) {
      locate(definition.plan(), definition.site());
      unprinted.put(definition.id(), definition.plan());
    }
  }

  /** Goes in the order of {@link QueryPlan#nodes}. */
  private void locate(Plan plan, Site site) {
    positions.put(plan, sites.size());
    sites.add(site);
    Plans.inputs(plan)
        .forEach(input -> locate(input, plan instanceof Plan.Motion motion ? motion.from() : site));
  }

  /**
   * The values of the column {@code QUERY PLAN}: a row for each line of text, or one of JSON.
   *
   * @param execution present under ANALYZE
   */
  public static List<String> rows(
      OptimizedPlan plan,
      ExplainOptions options,
      long planningNanos,
      @Nullable Execution execution) {
    Explain explain = new Explain(plan, options, execution);
    Entry root = explain.topEntry(plan.sliced().query().root());
    Map<String, Double> times = new LinkedHashMap<>();
    if (options.summary()) {
      times.put("Planning Time", Actuals.millis((double) planningNanos));
      times.putAll(explain.actuals == null ? Map.of() : explain.actuals.times());
    }
    if (options.json()) {
      Map<String, Object> document = new LinkedHashMap<>();
      document.put("Plan", root.json());
      document.put("Optimizer", OPTIMIZER);
      document.putAll(times);
      return List.of(JSON.writeValueAsString(List.of(document)));
    }
    List<String> lines = root.text();
    lines.add("Optimizer: " + OPTIMIZER);
    times.forEach((name, millis) -> lines.add(format("%s: %.3f ms", name, millis)));
    return lines;
  }

  /** An expression as EXPLAIN prints it, with its columns by their names. */
  public static String text(Expr expr) {
    return new ExprText(List.of(), false).of(expr);
  }

  /** The name of each of {@link QueryPlan#nodes}, in that order, for the diagnostic views. */
  public static List<String> titles(SlicedPlan sliced) {
    List<Plan> nodes = sliced.query().nodes();
    OperatorText operators = new OperatorText(sliced, new ExprText(nodes, false), false);
    return Plans.map(
        nodes,
        node ->
            (node instanceof Plan.Filter || node instanceof Plan.Project)
                    && !OperatorText.asksPostgres(node)
                ? node.getClass().getSimpleName()
                : operators.describe(node).text().getFirst());
  }

  @FormatMethod
  static String format(String pattern, Object... arguments) {
    return String.format(Locale.ROOT, pattern, arguments);
  }

  /**
   * The entry for an operator and for the filters and projections that lie on it. Those that show
   * what a piece of Replica SQL does have no figures of their own.
   */
  private Entry entry(Plan top) {
    List<Expr> filters = new ArrayList<>();
    Plan operator = top;
    while (operator instanceof Plan.Filter || operator instanceof Plan.Project) {
      if (operator instanceof Plan.Filter filter) {
        filters.addFirst(filter.condition());
      }
      if (positions.containsKey(operator) && OperatorText.asksPostgres(operator)) {
        break;
      }
      operator = Plans.inputs(operator).getFirst();
    }
    boolean loneScan =
        operator instanceof Plan.ReplicaSql sql
            && sql.isDivided()
            && optimized.sourceOf(sql) instanceof Plan.Scan;
    Entry entry =
        operators.describe(loneScan ? optimized.sourceOf((Plan.ReplicaSql) operator) : operator);
    if (options.verbose() && operator instanceof Plan.ReplicaSql sql) {
      entry.detail("Replica SQL", String.join("...", sql.fragments()));
    }
    if (!filters.isEmpty()) {
      entry.detail("Filter", text.of(Exprs.and(filters)));
    }
    if (options.verbose()) {
      entry.detail("Output", text.all(top.outputs()));
    }
    if (positions.containsKey(top)) {
      addFigures(entry, top);
      addUsage(entry, operator);
    }
    if (!loneScan) {
      addChildren(entry, operator);
    }
    return entry;
  }

  /** For the root or a shared plan, above which no motion reports what its operators used. */
  private Entry topEntry(Plan top) {
    Entry entry = entry(top);
    List<Integer> slice = new ArrayList<>();
    collectSlice(top, slice);
    if (actuals != null && !entry.has("Peak Memory Usage")) {
      actuals.addMemory(entry, slice);
    }
    return entry;
  }

  private void addFigures(Entry entry, Plan plan) {
    if (options.costs()) {
      Estimate estimate = optimized.estimates().get(position(plan));
      entry.append(
          format(
              "  (cost=%.2f..%.2f rows=%.0f width=%d)",
              estimate.startupCost(),
              estimate.totalCost(),
              estimate.segmentRows(),
              estimate.width()));
      entry.property("Startup Cost", Math.round(estimate.startupCost() * 100) / 100.0);
      entry.property("Total Cost", Math.round(estimate.totalCost() * 100) / 100.0);
      entry.property("Plan Rows", Math.round(estimate.segmentRows()));
      entry.property("Plan Width", estimate.width());
    }
    if (actuals != null) {
      actuals.addRows(entry, position(plan), sites.get(position(plan)));
    }
  }

  private void addUsage(Entry entry, Plan operator) {
    if (actuals == null) {
      return;
    }
    if (operator instanceof Plan.Scan || operator instanceof Plan.ReplicaSql) {
      actuals.addBlocks(entry, position(operator));
    } else if (operator instanceof Plan.Motion motion) {
      SlicedPlan sliced = optimized.sliced();
      int planned = motion.from() == Site.WORKERS ? sliced.nodes().size() * sliced.dop() : 1;
      List<Integer> slice = new ArrayList<>(List.of(position(motion)));
      collectSlice(motion.input(), slice);
      actuals.addSlice(entry, motion.from(), planned, position(motion.input()), slice);
    }
  }

  private void collectSlice(Plan plan, List<Integer> slice) {
    if (!(plan instanceof Plan.Motion)) {
      slice.add(position(plan));
      Plans.inputs(plan).forEach(input -> collectSlice(input, slice));
    }
  }

  private void addChildren(Entry entry, Plan operator) {
    switch (operator) {
      case Plan.Join join -> {
        addSide(entry, "Outer", join.left());
        addSide(entry, "Inner", join.right());
      }
      case Plan.ReplicaSql sql -> entry.child("Outer", entry(optimized.sourceOf(sql)));
      case Plan.SharedScan scan -> {
        Plan definition = unprinted.remove(scan.id());
        if (definition != null) {
          entry.child("Outer", topEntry(definition));
        }
      }
      default -> {
        String relationship = operator instanceof Plan.Append ? "Member" : "Outer";
        Plans.inputs(operator).forEach(input -> entry.child(relationship, entry(input)));
      }
    }
  }

  private void addSide(Entry join, String relationship, Plan side) {
    if (!isOneAggregatedRow(side)) {
      join.child(relationship, entry(side));
      return;
    }
    String name = "InitPlan " + ++initPlans;
    Entry initPlan = entry(side);
    initPlan.nameSubplan(name);
    join.child("InitPlan", initPlan);
  }

  /** The shape that an uncorrelated scalar subquery takes. */
  private static boolean isOneAggregatedRow(Plan plan) {
    return switch (plan) {
      case Plan.Aggregate aggregate -> aggregate.keys().isEmpty();
      case Plan.Project _, Plan.Filter _, Plan.Motion _ ->
          isOneAggregatedRow(Plans.inputs(plan).getFirst());
      default -> false;
    };
  }

  private int position(Plan plan) {
    return Objects.requireNonNull(positions.get(plan));
  }
}
