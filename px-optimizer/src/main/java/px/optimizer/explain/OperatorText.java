package px.optimizer.explain;

import java.util.List;
import px.optimizer.analysis.Equality;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;
import px.plan.Route;
import px.plan.Site;
import px.plan.SlicedPlan;

/** The name and the details of each kind of operator, spelt as PostgreSQL and PolarDB do. */
final class OperatorText {
  private final SlicedPlan sliced;
  private final ExprText text;
  private final boolean verbose;

  OperatorText(SlicedPlan sliced, ExprText text, boolean verbose) {
    this.sliced = sliced;
    this.text = text;
    this.verbose = verbose;
  }

  /** The operator without its inputs. */
  Entry describe(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> scan(scan);
      case Plan.Values values -> new Entry(values.rows().size() > 1 ? "Values Scan" : "Result");
      case Plan.SharedScan scan -> sharedScan(scan);
      case Plan.Filter _, Plan.Project _ ->
          new Entry(asksPostgres(plan) ? "Replica SQL" : "Result");
      case Plan.Join join -> join(join);
      case Plan.Aggregate aggregate -> aggregate(aggregate);
      case Plan.Window window -> {
        Entry entry = new Entry("WindowAgg");
        entry.detail("Partition By", text.all(window.partition()));
        entry.detail("Order By", text.sortKeys(window.order()));
        yield entry;
      }
      case Plan.Sort sort -> {
        Entry entry = new Entry("Sort");
        entry.detail("Sort Key", text.sortKeys(sort.keys()));
        if (sort.limit() != Plan.Limit.ALL) {
          entry.detail("Top", Long.toString(sort.limit()));
        }
        yield entry;
      }
      case Plan.Limit _ -> new Entry("Limit");
      case Plan.Append _ -> new Entry("Append");
      case Plan.Generate generate -> {
        Entry entry = new Entry("ProjectSet");
        entry.detail("Function Call", text.of(generate.call()));
        yield entry;
      }
      case Plan.ReplicaSql sql -> {
        Entry entry = new Entry("Replica SQL");
        if (!sql.isDivided() && !sql.parallel()) {
          entry.detail("Parallel Workers", "none");
        }
        yield entry;
      }
      case Plan.Motion motion -> motion(motion);
    };
  }

  /** Whether the operator has PostgreSQL evaluate an expression for its rows. */
  static boolean asksPostgres(Plan plan) {
    return Plans.expressions(plan).stream()
        .anyMatch(expr -> Exprs.any(expr, Expr.Sql.class::isInstance));
  }

  private Entry scan(Plan.Scan scan) {
    Entry entry = seqScan(scan);
    if (!scan.leaves().equals(List.of(scan.table()))) {
      entry.detail("Partitions", Integer.toString(scan.leaves().size()));
    }
    if (verbose) {
      entry.detail(
          "Computed Columns",
          scan.fields().stream().filter(Plan.Field::computed).map(Plan.Field::source).toList());
    }
    return entry;
  }

  private Entry seqScan(Plan.Scan scan) {
    String mode = scan.full() ? "Full" : "Partial";
    String alias = scan.alias().equals(scan.name()) ? "" : " " + ExprText.identifier(scan.alias());
    Entry entry =
        new Entry(mode + " Seq Scan on " + ExprText.identifier(scan.name()) + alias, "Seq Scan");
    entry.property("Scan Mode", mode);
    entry.property("Parallel Aware", !scan.full());
    entry.property("Relation Name", scan.name());
    entry.property("Alias", scan.alias());
    if (!scan.filter().equals(Exprs.TRUE)) {
      entry.detail("Filter", text.ofScanFilter(scan.filter()));
    }
    return entry;
  }

  private Entry sharedScan(Plan.SharedScan scan) {
    String name =
        sliced.query().shared().stream()
            .filter(shared -> shared.id() == scan.id())
            .findFirst()
            .map(QueryPlan.Shared::name)
            .orElse("w" + scan.id()); // Within Replica SQL, as its text names it.
    Entry entry = new Entry("Shared Scan on " + ExprText.identifier(name), "Shared Scan");
    entry.property("CTE Name", name);
    return entry;
  }

  private Entry join(Plan.Join join) {
    String type =
        switch (join.kind()) {
          case INNER -> "Inner";
          case LEFT -> "Left";
          case RIGHT -> "Right";
          case FULL -> "Full";
          case SEMI -> "Semi";
          case ANTI -> "Anti";
          case RIGHT_SEMI -> "Right Semi";
          case RIGHT_ANTI -> "Right Anti";
          case MARK -> "Mark";
          case RIGHT_MARK -> "Right Mark";
          case NULL_AWARE_MARK -> "Null-Aware Mark";
        };
    boolean hashed = !join.keys().isEmpty();
    String nodeType = hashed ? "Hash Join" : "Nested Loop";
    String title =
        join.kind() == JoinKind.INNER
            ? nodeType
            : (hashed ? "Hash " : "Nested Loop ") + type + " Join";
    Entry entry = new Entry(title, nodeType);
    entry.property("Join Type", type);
    if (hashed) {
      List<Expr> keys =
          Plans.map(
              join.keys(),
              key ->
                  new Equality(key.left(), key.right(), key.nullsEqual())
                      .between(key.left(), key.right()));
      entry.detail("Hash Cond", text.of(Exprs.and(keys)));
    }
    if (!join.condition().equals(Exprs.TRUE)) {
      entry.detail("Join Filter", text.of(join.condition()));
    }
    return entry;
  }

  private Entry aggregate(Plan.Aggregate aggregate) {
    String mode =
        switch (aggregate.step()) {
          case SINGLE -> "Simple";
          case PARTIAL -> "Partial";
          case FINAL -> "Finalize";
        };
    boolean hashed = !aggregate.keys().isEmpty();
    String prefix = aggregate.step() == Plan.Aggregate.Step.SINGLE ? "" : mode + " ";
    Entry entry = new Entry(prefix + (hashed ? "HashAggregate" : "Aggregate"), "Aggregate");
    entry.property("Strategy", hashed ? "Hashed" : "Plain");
    entry.property("Partial Mode", mode);
    entry.detail("Group Key", text.all(aggregate.keys()));
    return entry;
  }

  private Entry motion(Plan.Motion motion) {
    int workers = sliced.nodes().size() * sliced.dop();
    int senders = motion.from() == Site.WORKERS ? workers : 1;
    int receivers = motion.route() instanceof Route.Gather ? 1 : workers;
    String name =
        switch (motion.route()) {
          case Route.Gather _ -> "PX Coordinator";
          case Route.Hash _ -> "PX Hash";
          case Route.Broadcast _ -> "PX Broadcast";
        };
    String title =
        name
            + " "
            + senders
            + ":"
            + receivers
            + "  (slice"
            + motion.slice()
            + "; segments: "
            + senders
            + ")";
    Entry entry = new Entry(title, name);
    entry.property("Senders", senders);
    entry.property("Receivers", receivers);
    entry.property("Slice", motion.slice());
    entry.property("Segments", senders);
    if (motion.filtered()) {
      entry.detail("Sends", "rows with the join's keys");
    }
    switch (motion.route()) {
      case Route.Gather gather -> entry.detail("Merge Key", text.sortKeys(gather.mergeKeys()));
      case Route.Hash hash -> entry.detail("Hash Key", text.all(hash.keys()));
      case Route.Broadcast _ -> {}
    }
    return entry;
  }
}
