package px.optimizer.bind;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.parser.Parser;
import px.plan.Columns;
import px.plan.Plan;
import px.plan.QueryPlan;
import px.plan.Site;

/** What one pass over a query shares: the rules of the type system, and what it has gathered. */
final class Binding {
  /**
   * Views, WITH queries and syntax like BETWEEN repeat their parts, and can do so at each level.
   */
  private static final int MOST_STEPS = 300_000;

  /** Views nest beneath the depth that the parser limits. */
  private static final int MOST_NESTED_QUERIES = Parser.MAX_DEPTH;

  final Catalog catalog;
  final Session session;
  final Types types;
  final ConstantFolder constants;
  final Collations collations;
  final Routines routines;
  final Coercions coercions;
  final Overloads overloads;
  final Operators operators;
  final Functions functions;
  final Columns columns = new Columns();
  final List<Supplier<BoundQuery.Access>> accesses = new ArrayList<>();

  private final List<QueryPlan.Shared> shared = new ArrayList<>();
  private int steps;
  private int nestedQueries;

  Binding(Catalog catalog, Session session, Types types, ConstantFolder constants) {
    this.catalog = catalog;
    this.session = session;
    this.types = types;
    this.constants = constants;
    this.collations = new Collations(types);
    this.routines = new Routines(collations);
    this.coercions = new Coercions(catalog, types, collations, routines);
    this.overloads = new Overloads(this, catalog);
    this.operators = new Operators(this);
    this.functions = new Functions(this);
  }

  void step() {
    if (++steps > MOST_STEPS) {
      throw new Unsupported("the query is too large once its views and expressions are expanded");
    }
  }

  Result nested(Supplier<Result> query) {
    if (++nestedQueries > MOST_NESTED_QUERIES) {
      throw new Unsupported("the query is nested too deeply once its views are expanded");
    }
    Result result = query.get();
    nestedQueries--;
    return result;
  }

  /** Has the plan computed once, and returns the id by which a SharedScan reads it. */
  int share(String name, Plan plan) {
    int id = shared.size() + 1;
    shared.add(new QueryPlan.Shared(id, name, plan, Site.WORKERS));
    return id;
  }

  BoundQuery finish(Plan root) {
    overloads.requireNoneForDomainsInUse();
    return new BoundQuery(
        new QueryPlan(root, List.copyOf(shared)),
        columns,
        accesses.stream().map(Supplier::get).distinct().toList(),
        routines.used());
  }
}
