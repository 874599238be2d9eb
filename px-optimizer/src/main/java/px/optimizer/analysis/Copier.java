package px.optimizer.analysis;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Columns;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SortKey;
import px.plan.WindowCall;

/** Copies a plan without subqueries or motions, giving a new identity to each column it defines. */
public final class Copier {
  private final Map<Column, Column> renamed = new HashMap<>();

  private Copier() {}

  /** A plan's copy, and its columns by those of the original. */
  public record Copy(Plan plan, Map<Column, Column> renamed) {
    public Column of(Column original) {
      return renamed.getOrDefault(original, original);
    }
  }

  public static Copy copy(Plan plan, Columns columns) {
    Copier copier = new Copier();
    Plans.forEach(
        plan,
        node -> Subqueries.definedBy(node).forEach(c -> copier.renamed.put(c, columns.copyOf(c))));
    return new Copy(Plans.rewrite(plan, copier::rename), copier.renamed);
  }

  private Plan rename(Plan node) {
    return switch (Plans.mapExpressions(node, expr -> Exprs.substitute(expr, renamed))) {
      case Plan.Scan p ->
          Plans.scanWith(
              p,
              Plans.map(p.fields(), f -> new Plan.Field(of(f.column()), f.source(), f.computed())),
              p.filter(),
              all(p.outputs()));
      case Plan.Values p -> new Plan.Values(p.rows(), all(p.outputs()));
      case Plan.SharedScan p -> new Plan.SharedScan(p.id(), all(p.outputs()));
      case Plan.Filter p -> p;
      case Plan.Project p ->
          new Plan.Project(
              p.input(),
              Plans.map(p.assignments(), a -> new Plan.Assignment(of(a.column()), a.value())));
      case Plan.Join p ->
          new Plan.Join(
              p.kind(),
              p.left(),
              p.right(),
              Plans.map(
                  p.keys(), k -> new Plan.JoinKey(of(k.left()), of(k.right()), k.nullsEqual())),
              p.condition(),
              optional(p.mark()));
      case Plan.Aggregate p ->
          new Plan.Aggregate(p.input(), all(p.keys()), Plans.map(p.calls(), this::call), p.step());
      case Plan.Window p ->
          new Plan.Window(
              p.input(),
              all(p.partition()),
              order(p.order()),
              Plans.map(p.calls(), this::windowCall));
      case Plan.Sort p -> new Plan.Sort(p.input(), order(p.keys()), p.limit());
      case Plan.Limit p -> p;
      case Plan.Append p -> new Plan.Append(p.inputs(), all(p.outputs()));
      case Plan.Generate p ->
          new Plan.Generate(
              p.input(), p.call(), all(p.results()), optional(p.ordinality()), p.outer());
      case Plan.ReplicaSql _, Plan.Motion _ ->
          throw new IllegalArgumentException("a placed plan cannot be copied");
    };
  }

  private AggregateCall call(AggregateCall call) {
    return call.with(of(call.output()), this::of);
  }

  private WindowCall windowCall(WindowCall call) {
    return switch (call) {
      case WindowCall.Aggregated c -> new WindowCall.Aggregated(call(c.call()), frame(c.frame()));
      case WindowCall.BuiltIn c ->
          new WindowCall.BuiltIn(
              of(c.output()), c.function(), all(c.arguments()), frame(c.frame()));
    };
  }

  private WindowCall.Frame frame(WindowCall.Frame frame) {
    return new WindowCall.Frame(
        frame.unit(), bound(frame.start()), bound(frame.end()), frame.exclusion());
  }

  private WindowCall.Bound bound(WindowCall.Bound bound) {
    return bound instanceof WindowCall.Bound.Value(Column limit)
        ? new WindowCall.Bound.Value(of(limit))
        : bound;
  }

  private List<SortKey> order(List<SortKey> keys) {
    return Plans.map(keys, key -> key.on(of(key.column())));
  }

  private List<Column> all(List<Column> originals) {
    return Plans.map(originals, this::of);
  }

  private @Nullable Column optional(@Nullable Column original) {
    return original == null ? null : of(original);
  }

  private Column of(Column original) {
    return renamed.getOrDefault(original, original);
  }
}
