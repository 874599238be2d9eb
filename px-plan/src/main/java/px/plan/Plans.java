package px.plan;

import java.util.List;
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

  public static Plan mapInputs(Plan plan, UnaryOperator<Plan> f) {
    return switch (plan) {
      case Plan.Scan _, Plan.Values _, Plan.SharedScan _, Plan.ReplicaSql _ -> plan;
      case Plan.Filter p -> new Plan.Filter(f.apply(p.input()), p.condition());
      case Plan.Project p -> new Plan.Project(f.apply(p.input()), p.assignments());
      case Plan.Join p ->
          new Plan.Join(
              p.kind(), f.apply(p.left()), f.apply(p.right()), p.keys(), p.condition(), p.mark());
      case Plan.Aggregate p ->
          new Plan.Aggregate(f.apply(p.input()), p.keys(), p.calls(), p.step());
      case Plan.Window p ->
          new Plan.Window(f.apply(p.input()), p.partition(), p.order(), p.calls());
      case Plan.Sort p -> new Plan.Sort(f.apply(p.input()), p.keys(), p.limit());
      case Plan.Limit p -> new Plan.Limit(f.apply(p.input()), p.offset(), p.count());
      case Plan.Append p -> new Plan.Append(p.inputs().stream().map(f).toList(), p.outputs());
      case Plan.Generate p ->
          new Plan.Generate(f.apply(p.input()), p.call(), p.results(), p.ordinality(), p.outer());
      case Plan.Motion p -> new Plan.Motion(f.apply(p.input()), p.slice(), p.from(), p.route());
    };
  }
}
