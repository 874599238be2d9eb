package px.optimizer.analysis;

import java.util.function.Consumer;
import px.catalog.Catalog;
import px.catalog.PgType;
import px.catalog.Unsupported;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;
import px.plan.SessionSettings;
import px.plan.Type;

/**
 * Opaque values travel as text, and unless {@code extra_float_digits} is positive, that text rounds
 * the floats within them. Whatever was computed from such a point or array would be wrong.
 */
public final class RoundedFloats {
  private static final char GEOMETRIC = 'G';

  private final Catalog catalog;

  private RoundedFloats(Catalog catalog) {
    this.catalog = catalog;
  }

  /**
   * Checks a bound query.
   *
   * @throws Unsupported if some value of it would lose digits
   */
  public static void refuse(QueryPlan query, Catalog catalog, SessionSettings settings) {
    if (Integer.parseInt(settings.get("extra_float_digits")) <= 0) {
      Consumer<Plan> check = new RoundedFloats(catalog)::check;
      Subqueries.forEachNode(query.root(), check);
      query.shared().forEach(shared -> Subqueries.forEachNode(shared.plan(), check));
    }
  }

  private void check(Plan node) {
    node.outputs().forEach(this::check);
    Plans.expressions(node).forEach(this::check);
  }

  private void check(Expr expr) {
    Type type = expr.type();
    if (type.kind() == Kind.OPAQUE && mayHoldFloats(type.oid())) {
      throw new Unsupported(
          "values of type %s would lose digits; set extra_float_digits to 1"
              .formatted(type.sqlName()));
    }
    Exprs.children(expr).forEach(this::check);
  }

  private boolean mayHoldFloats(int oid) {
    PgType type = catalog.baseType(oid);
    if (type.isArray()) {
      return mayHoldFloats(type.element());
    }
    return switch (type.kind()) {
      case ENUM -> false;
      case RANGE, MULTIRANGE -> mayHoldFloats(type.subtype());
      case COMPOSITE, PSEUDO -> true;
      case BASE, DOMAIN ->
          Type.kindOf(type.oid()).isFloat()
              || type.category() == GEOMETRIC
              || !Catalog.isBuiltIn(type.oid());
    };
  }
}
