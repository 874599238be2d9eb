package px.executor.kernel;

import org.jspecify.annotations.Nullable;
import px.executor.zone.Zones;
import px.plan.Collation;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.SessionSettings;
import px.plan.value.Zone;

/** A call for which a kernel is wanted, and the session in which it will run. */
public record Site(Expr.Call call, SessionSettings settings, Zones zones) {
  Kind kind() {
    return call.type().kind();
  }

  Kind kindOf(int argument) {
    return call.arguments().get(argument).type().kind();
  }

  /** The zone whose wall clock gives an argument its fields: the session's for a timestamptz. */
  Zone zoneOf(int argument) {
    return kindOf(argument) == Kind.TIMESTAMPTZ ? zones.session() : Zone.UTC;
  }

  /** The text of an argument that is a constant other than NULL. */
  @Nullable String constant(int argument) {
    Expr expr = call.arguments().get(argument);
    while (expr instanceof Expr.Relabel relabel) {
      expr = relabel.operand();
    }
    return expr instanceof Expr.Const constant ? constant.text() : null;
  }

  /** Whether strings match only where their bytes do. */
  boolean isDeterministic() {
    Collation collation = call.collation();
    return collation != null && collation.deterministic();
  }

  boolean hasAsciiCase() {
    Collation collation = call.collation();
    return collation != null && collation.deterministic() && collation.asciiCase();
  }
}
