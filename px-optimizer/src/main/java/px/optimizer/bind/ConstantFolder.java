package px.optimizer.bind;

import com.google.common.collect.Lists;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.optimizer.sql.ExprSql;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Type;

/**
 * Replaces constant expressions by their values. One whose value is not yet known gets a stand-in
 * and is remembered; {@link #evaluatePending} then asks PostgreSQL for all of them at once, and the
 * query is bound again. So values that shape the plan, like {@code LIMIT $1}, cost no extra trip.
 */
final class ConstantFolder {
  /** Starts a stand-in's text. No value has this character, and it cannot be written into SQL. */
  private static final String STAND_IN = "\0";

  /** PostgreSQL allows a select list 1,664 entries. */
  private static final int MOST_PER_SELECT = 1600;

  private final Session.Evaluator evaluator;
  private final Map<String, @Nullable String> answers = new HashMap<>();
  private final Set<String> pending = new LinkedHashSet<>();

  ConstantFolder(Session.Evaluator evaluator) {
    this.evaluator = evaluator;
  }

  static boolean isConstant(Expr expr) {
    return !Exprs.any(expr, node -> node instanceof Column || node instanceof Expr.Subquery);
  }

  static boolean isStandIn(Expr.Const constant) {
    return constant.text() != null && constant.text().startsWith(STAND_IN);
  }

  /** Returns whether there was anything to evaluate. */
  boolean evaluatePending() {
    List<String> questions = List.copyOf(pending);
    pending.clear();
    for (List<String> batch : Lists.partition(questions, MOST_PER_SELECT)) {
      List<@Nullable String> row = evaluator.evaluate("SELECT " + String.join(", ", batch));
      for (int i = 0; i < batch.size(); i++) {
        answers.put(batch.get(i), row.get(i));
      }
    }
    return !questions.isEmpty();
  }

  /** The expression as it goes into the plan. */
  Expr fold(Expr expr) {
    if (isConstant(expr)) {
      return value(expr);
    }
    if (expr.type().oid() == Oids.REGCONFIG) {
      throw new Unsupported("a text search configuration is not a constant");
    }
    if (expr instanceof Expr.Call call) {
      Routines.requireRunsOnWorkers(call.routine());
    }
    return Simplifier.simplify(Exprs.mapChildren(expr, this::fold));
  }

  /** The value of an expression that the plan can only hold as a constant. */
  Expr.Const require(Expr expr, String what) {
    if (!isConstant(expr)) {
      throw new Unsupported(what + " is not a constant");
    }
    return value(expr);
  }

  /** A count of rows, or empty for NULL. */
  Optional<Long> count(Expr bigint, String what) {
    Expr.Const constant = require(bigint, what);
    Optional<Long> count =
        isStandIn(constant)
            ? Optional.of(1L)
            : Optional.ofNullable(constant.text()).map(Long::valueOf);
    if (count.orElse(0L) < 0) {
      throw new Unsupported(what + " is negative");
    }
    return count;
  }

  Expr.Const value(Expr constant) {
    if (constant instanceof Expr.Const known) {
      return known;
    }
    Type type = constant.type();
    if (constant instanceof Expr.Relabel relabel && type.kind().isText()) {
      return new Expr.Const(type, value(relabel.operand()).text());
    }
    String sql = ExprSql.text(constant, Map.of());
    if (type.oid() == Oids.REGCONFIG) {
      requireBuiltIn(sql + "::pg_catalog.oid");
    }
    String question = ConstantForms.ask(sql, type);
    return isAnswered(question)
        ? ConstantForms.read(answers.get(question), type)
        : new Expr.Const(type, STAND_IN + question);
  }

  /** The elements of a constant array; empty if it is NULL. */
  Optional<List<Expr.Const>> elements(Expr array, Type element) {
    String question = ConstantForms.askElements(ExprSql.text(array, Map.of()), element);
    return isAnswered(question)
        ? Optional.ofNullable(answers.get(question))
            .map(json -> ConstantForms.readElements(json, element))
        : Optional.of(List.of(new Expr.Const(element, STAND_IN + question)));
  }

  /** A replica would not find a user's configuration by name, nor the cache see it altered. */
  private void requireBuiltIn(String question) {
    String oid = isAnswered(question) ? answers.get(question) : null;
    if (oid != null && !Catalog.isBuiltIn(Integer.parseUnsignedInt(oid))) {
      throw new Unsupported("a text search configuration is not built into PostgreSQL");
    }
  }

  private boolean isAnswered(String question) {
    if (!answers.containsKey(question)) {
      pending.add(question);
    }
    return answers.containsKey(question);
  }
}
