package px.optimizer.bind;

import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.parser.tree.Query;
import px.plan.Plan;

/**
 * The way into this package. It takes for granted that the primary has accepted the query, so it
 * writes no SQL errors: whatever it cannot bind is {@link Unsupported}.
 */
public final class Binder {
  private Binder() {}

  /**
   * Binds a query.
   *
   * @throws Unsupported if the query has to run on the primary
   */
  public static BoundQuery bind(Query query, Catalog catalog, Session session) {
    Types types = new Types(catalog);
    ConstantFolder constants = new ConstantFolder(session.evaluator());
    Origin origin = new Origin(session.searchPath(), BoundQuery.Access.CURRENT_USER);
    while (true) {
      Binding binding = new Binding(catalog, session, types, constants);
      Plan root = QueryBinder.bind(binding, query, Scope.root(origin)).exactPlan();
      if (!constants.evaluatePending()) {
        return binding.finish(root);
      }
    }
  }
}
