package px.optimizer.explain;

import com.google.common.base.Suppliers;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SortKey;
import px.plan.Type;
import px.plan.WindowCall;

/** Writes the expressions of one plan for people, with computed columns spelt out. */
final class ExprText {
  private static final Pattern PLAIN_NAME = Pattern.compile("[a-z_][a-z0-9_$]*");

  /** A column whose definition is longer goes by its name, which keeps the text linear in size. */
  private static final int LONGEST_DEFINITION = 200;

  private final Map<Column, Supplier<String>> definitions = new HashMap<>();
  private final Map<Column, String> aliases = new HashMap<>();
  private final boolean qualified;
  private boolean insideScan;

  ExprText(List<Plan> nodes, boolean verbose) {
    this.qualified =
        verbose
            || nodes.stream()
                    .filter(n -> n instanceof Plan.Scan || n instanceof Plan.SharedScan)
                    .count()
                > 1;
    nodes.forEach(this::learn);
  }

  private void learn(Plan node) {
    switch (node) {
      case Plan.Scan scan -> {
        for (Plan.Field field : scan.fields()) {
          define(
              field.column(),
              () -> field.computed() ? field.column().name() : identifier(field.source()));
          if (!field.computed()) {
            aliases.put(field.column(), identifier(scan.alias()));
          }
        }
      }
      case Plan.Project project ->
          project.assignments().stream()
              .filter(assignment -> !assignment.column().equals(assignment.value()))
              .forEach(assignment -> define(assignment.column(), () -> of(assignment.value())));
      case Plan.Aggregate aggregate -> {
        boolean merges = aggregate.step() == Plan.Aggregate.Step.FINAL;
        aggregate
            .calls()
            .forEach(
                call -> define(call.output(), () -> merges ? list(call.arguments()) : call(call)));
      }
      case Plan.Window window ->
          window.calls().forEach(call -> define(call.output(), () -> windowCall(call)));
      default -> {}
    }
  }

  private void define(Column column, Supplier<String> text) {
    definitions.put(column, Suppliers.memoize(text::get));
  }

  static String identifier(String name) {
    return PLAIN_NAME.matcher(name).matches() ? name : '"' + name.replace("\"", "\"\"") + '"';
  }

  /** A scan's own filter, whose columns need no qualifier. */
  String ofScanFilter(Expr filter) {
    insideScan = true;
    String text = of(filter);
    insideScan = false;
    return text;
  }

  List<String> all(List<? extends Expr> exprs) {
    return Plans.map(exprs, this::of);
  }

  List<String> sortKeys(List<SortKey> keys) {
    return Plans.map(
        keys,
        key ->
            of(key.column())
                + (key.descending() ? " DESC" : "")
                + (key.nullsFirst() == key.descending()
                    ? ""
                    : key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"));
  }

  String of(Expr expr) {
    return switch (expr) {
      case Column column -> column(column);
      case Expr.Const constant -> constant(constant);
      case Expr.Call call -> function(call);
      case Expr.Compare c ->
          "(" + of(c.left()) + " " + c.operator().symbol() + " " + of(c.right()) + ")";
      case Expr.InList in -> "(" + of(in.value()) + " IN (" + list(in.constants()) + "))";
      case Expr.And(List<Expr> terms) -> "(" + String.join(" AND ", all(terms)) + ")";
      case Expr.Or(List<Expr> terms) -> "(" + String.join(" OR ", all(terms)) + ")";
      case Expr.Not(Expr.IsNull(Expr operand)) -> "(" + of(operand) + " IS NOT NULL)";
      case Expr.Not(Expr operand) -> "(NOT " + of(operand) + ")";
      case Expr.IsNull(Expr operand) -> "(" + of(operand) + " IS NULL)";
      case Expr.Case c ->
          c.whens().stream()
              .map(when -> "WHEN " + of(when.condition()) + " THEN " + of(when.result()))
              .collect(Collectors.joining(" ", "CASE ", " ELSE " + of(c.otherwise()) + " END"));
      case Expr.Coalesce c -> "COALESCE(" + list(c.operands()) + ")";
      case Expr.Extreme e -> (e.greatest() ? "GREATEST(" : "LEAST(") + list(e.operands()) + ")";
      case Expr.Relabel relabel -> of(relabel.operand());
      case Expr.Convert convert -> cast(convert.operand(), convert.type());
      case Expr.Variance v ->
          (v.root() ? "stddev" : "var")
              + (v.sample() ? "_samp(" : "_pop(")
              + list(Exprs.children(v))
              + ")";
      case Expr.Raise raise -> "error('" + raise.sqlState() + "')";
      case Expr.Sql sql -> sql(sql);
      case Expr.Subquery _ -> "(SubPlan)";
    };
  }

  private String column(Column column) {
    Supplier<String> definition = definitions.get(column);
    String text = definition == null ? null : definition.get();
    if (text == null || text.length() > LONGEST_DEFINITION) {
      return column.name();
    }
    String alias = qualified && !insideScan ? aliases.get(column) : null;
    return alias == null ? text : alias + "." + text;
  }

  private static String constant(Expr.Const constant) {
    String text = constant.text();
    Kind kind = constant.type().kind();
    if (text == null) {
      return "NULL";
    } else if (kind == Kind.BOOL) {
      return String.valueOf(text.startsWith("t"));
    } else if (kind.isInteger()
        || (kind == Kind.NUMERIC && Character.isDigit(text.charAt(text.length() - 1)))) {
      return text;
    }
    return "'" + text.replace("'", "''") + "'::" + typeName(constant.type());
  }

  private String function(Expr.Call call) {
    List<Expr> arguments = call.arguments();
    String operator = call.routine().operator();
    if (operator != null) {
      String left = arguments.size() == 2 ? of(arguments.getFirst()) + " " : "";
      return "(" + left + operator + " " + of(arguments.getLast()) + ")";
    }
    return call.routine().cast()
        ? cast(arguments.getFirst(), call.type())
        : call.routine().name() + "(" + list(arguments) + ")";
  }

  private String cast(Expr operand, Type type) {
    return "(" + of(operand) + ")::" + typeName(type);
  }

  private String sql(Expr.Sql sql) {
    return sql.filled(this::of)
        .replaceAll("OPERATOR\\(pg_catalog\\.([^)]+)\\)", "$1")
        .replace("pg_catalog.", "");
  }

  private String call(AggregateCall call) {
    String name =
        switch (call.function()) {
          case OTHER -> Objects.requireNonNull(call.routine()).name();
          case SUM_OF_COUNTS -> "sum";
          case COUNT, SUM, MIN, MAX, ANY_VALUE, MOMENTS ->
              call.function().name().toLowerCase(Locale.ROOT);
        };
    String order = "ORDER BY " + String.join(", ", sortKeys(call.order()));
    String arguments =
        call.withinGroup()
            ? list(call.directArguments()) + ") WITHIN GROUP (" + order
            : (call.distinct() ? "DISTINCT " : "")
                + (call.arguments().isEmpty() ? "*" : list(call.arguments()))
                + (call.order().isEmpty() ? "" : " " + order);
    Column filter = call.filter();
    return name
        + "("
        + arguments
        + ")"
        + (filter == null ? "" : " FILTER (WHERE " + of(filter) + ")");
  }

  private String windowCall(WindowCall call) {
    return switch (call) {
      case WindowCall.Aggregated aggregated -> call(aggregated.call()) + " OVER (?)";
      case WindowCall.BuiltIn builtIn ->
          builtIn.function().name().toLowerCase(Locale.ROOT)
              + "("
              + list(builtIn.arguments())
              + ") OVER (?)";
    };
  }

  private String list(List<? extends Expr> exprs) {
    return String.join(", ", all(exprs));
  }

  private static String typeName(Type type) {
    return type.sqlName().replace("pg_catalog.", "").replace("\"", "");
  }
}
