package px.server.node;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;
import px.plan.Site;

/**
 * The part of a plan between motions, which runs as one task in each process of its site.
 *
 * @param number 0 for the root's
 * @param motion where its rows go; null for the root's, whose rows go to the client
 * @param parent the number of the slice that receives them
 * @param steps its operators, each before its inputs, down to the motions that it receives; shared
 *     rows are listed under their first reader
 */
public record Slice(
    int number, Site site, Plan.@Nullable Motion motion, int parent, List<Step> steps) {
  /** An operator, and how far below the slice's top it is. */
  public record Step(Plan plan, int depth) {}

  public Plan top() {
    return steps.getFirst().plan();
  }

  /** A query's slices, the root's first. */
  public static List<Slice> of(QueryPlan query) {
    List<Slice> slices = new ArrayList<>();
    Set<Integer> listed = new HashSet<>();
    slices.add(new Slice(0, Site.COORDINATOR, null, -1, steps(query, query.root(), listed)));
    for (int i = 0; i < slices.size(); i++) {
      Slice parent = slices.get(i);
      for (Step step : parent.steps()) {
        if (step.plan() instanceof Plan.Motion motion) {
          List<Step> steps = steps(query, motion.input(), listed);
          slices.add(new Slice(motion.slice(), motion.from(), motion, parent.number(), steps));
        }
      }
    }
    return slices;
  }

  public static List<Plan> operators(List<Slice> slices) {
    return slices.stream().flatMap(slice -> slice.steps().stream()).map(Step::plan).toList();
  }

  /** The relations that the slices at one site read. */
  public static Set<Integer> relations(List<Slice> slices, Site site) {
    Set<Integer> relations = new HashSet<>();
    for (Plan operator :
        operators(slices.stream().filter(slice -> slice.site() == site).toList())) {
      relations.addAll(Plans.relations(operator));
    }
    return relations;
  }

  private static List<Step> steps(QueryPlan query, Plan top, Set<Integer> listed) {
    List<Step> steps = new ArrayList<>();
    collect(query, new Step(top, 0), listed, steps);
    return steps;
  }

  private static void collect(QueryPlan query, Step step, Set<Integer> listed, List<Step> steps) {
    steps.add(step);
    List<Plan> inputs =
        switch (step.plan()) {
          case Plan.Motion _ -> List.of();
          case Plan.SharedScan scan when listed.add(scan.id()) ->
              query.shared().stream()
                  .filter(shared -> shared.id() == scan.id())
                  .map(QueryPlan.Shared::plan)
                  .toList();
          case Plan other -> Plans.inputs(other);
        };
    inputs.forEach(input -> collect(query, new Step(input, step.depth() + 1), listed, steps));
  }
}
