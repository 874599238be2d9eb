package px.parser;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;
import px.parser.grammar.SqlParser;
import px.parser.grammar.SqlParser.IndirectionContext;
import px.parser.tree.Expression;
import px.parser.tree.Expression.Aggregation;
import px.parser.tree.Expression.Call;
import px.parser.tree.Expression.Literal;
import px.parser.tree.Expression.LiteralKind;
import px.parser.tree.Query;
import px.parser.tree.TypeName;
import px.parser.tree.Window;

/** Builds the expressions that need no precedence: constants, names, calls and brackets. */
final class PrimaryBuilder {
  private final ExpressionBuilder expressions;
  private final QueryBuilder queries;
  private final Depth depth;

  PrimaryBuilder(ExpressionBuilder expressions, QueryBuilder queries, Depth depth) {
    this.expressions = expressions;
    this.queries = queries;
    this.depth = depth;
  }

  Expression primary(SqlParser.PrimaryContext context) {
    return switch (context) {
      case SqlParser.ColumnNameContext c -> columnName(c);
      case SqlParser.LiteralContext c -> literal(c.getStart());
      case SqlParser.CallContext c -> call(c);
      case SqlParser.SpecialContext c -> special(c.specialCall());
      case SqlParser.ParameterContext c ->
          indirect(new Expression.Parameter(Names.integer(c.Parameter())), c.indirection());
      case SqlParser.ParenthesizedContext c -> {
        List<Expression> items = expressions.list(c.expressions());
        yield indirect(
            items.size() == 1 ? items.getFirst() : new Expression.Row(items, false),
            c.indirection());
      }
      case SqlParser.IntervalLiteralContext c ->
          typed(c.StringLiteral(), TypeBuilder.interval(c.IntegerLiteral(), c.intervalFields()));
      case SqlParser.KeywordTypeLiteralContext c ->
          typed(c.StringLiteral(), TypeBuilder.keywordType(c.keywordType(), List.of()));
      case SqlParser.TypedLiteralContext c ->
          typed(c.StringLiteral(), new TypeName(Names.parts(c.functionName()), List.of(), false));
      case SqlParser.ScalarQueryContext c ->
          indirect(new Expression.ScalarQuery(query(c.subquery())), c.indirection());
      case SqlParser.RowContext c -> new Expression.Row(expressions.list(c.expressions()), true);
      case SqlParser.ExistsContext c -> new Expression.Exists(query(c.subquery()));
      case SqlParser.ArrayContext c ->
          c.subquery() != null
              ? new Expression.ArrayQuery(query(c.subquery()))
              : array(c.arrayElements());
      case SqlParser.CaseContext c ->
          new Expression.Case(
              expressions.optional(c.operand),
              c.when().stream().map(this::when).toList(),
              expressions.optional(c.otherwise));
      default -> throw ParseException.near(Names.word(context));
    };
  }

  Expression tableFunction(SqlParser.TableFunctionContext context) {
    return context.specialCall() != null
        ? special(context.specialCall())
        : call(context.functionName(), context.arguments(), Aggregation.NONE, null);
  }

  private Query query(SqlParser.SubqueryContext context) {
    return queries.query(context.query());
  }

  private Expression.When when(SqlParser.WhenContext context) {
    return new Expression.When(
        expressions.expression(context.expression(0)),
        expressions.expression(context.expression(1)));
  }

  private static Expression literal(Token token) {
    LiteralKind kind =
        switch (token.getType()) {
          case SqlParser.IntegerLiteral -> LiteralKind.INTEGER;
          case SqlParser.DecimalLiteral -> LiteralKind.DECIMAL;
          case SqlParser.StringLiteral -> LiteralKind.STRING;
          case SqlParser.BitString -> LiteralKind.BIT_STRING;
          default -> Names.is(token, "null") ? LiteralKind.NULL : LiteralKind.BOOLEAN;
        };
    return kind == LiteralKind.NULL ? Literal.NULL : new Literal(kind, token.getText());
  }

  private static Expression typed(TerminalNode string, TypeName type) {
    return new Expression.Cast(Literal.string(string.getText()), type);
  }

  private Expression array(SqlParser.ArrayElementsContext context) {
    return new Expression.ArrayOf(
        context.expressions() != null
            ? expressions.list(context.expressions())
            : depth.below(() -> context.arrayElements().stream().map(this::array).toList()));
  }

  private Expression columnName(SqlParser.ColumnNameContext context) {
    List<String> name = new ArrayList<>(2);
    name.add(Names.word(context.name()));
    List<IndirectionContext> steps = context.indirection();
    int used = 0;
    while (used < steps.size() && steps.get(used).label() != null) {
      name.add(Names.word(steps.get(used++).label()));
    }
    if (used == steps.size() - 1 && !isSubscript(steps.getLast())) {
      return new Expression.Star(List.copyOf(name));
    }
    return indirect(
        new Expression.ColumnName(List.copyOf(name)), steps.subList(used, steps.size()));
  }

  private Expression indirect(Expression base, List<IndirectionContext> steps) {
    return steps.isEmpty() ? base : depth.below(steps.size(), () -> follow(base, steps));
  }

  private Expression follow(Expression base, List<IndirectionContext> steps) {
    Expression value = base;
    int at = 0;
    while (at < steps.size()) {
      List<Expression.Index> indexes = new ArrayList<>();
      while (at < steps.size() && isSubscript(steps.get(at))) {
        indexes.add(index(steps.get(at++)));
      }
      if (indexes.isEmpty()) {
        SqlParser.LabelContext field = steps.get(at++).label();
        value = new Expression.Field(value, field == null ? null : Names.word(field));
      } else {
        value = new Expression.Subscript(value, List.copyOf(indexes));
      }
    }
    return value;
  }

  private static boolean isSubscript(IndirectionContext step) {
    return Names.word(step).equals("[");
  }

  private Expression.Index index(IndirectionContext step) {
    Expression first = expressions.optional(step.lower);
    return step.colon == null
        ? new Expression.Index(false, null, first)
        : new Expression.Index(true, first, expressions.optional(step.upper));
  }

  private Expression call(SqlParser.CallContext context) {
    SqlParser.ArgumentsContext arguments = context.arguments();
    boolean withinGroup = context.withinGroup() != null;
    Aggregation aggregation =
        new Aggregation(
            arguments.distinct != null,
            expressions.orderBy(
                withinGroup ? context.withinGroup().orderBy() : arguments.orderBy()),
            withinGroup,
            context.filter() == null
                ? null
                : expressions.expression(context.filter().expression()));
    Window over = null;
    if (context.name() != null) {
      over = new Window(Names.word(context.name()), List.of(), List.of(), null);
    } else if (context.window() != null) {
      over = expressions.window(context.window());
    }
    return call(context.functionName(), arguments, aggregation, over);
  }

  private Expression call(
      SqlParser.FunctionNameContext name,
      SqlParser.ArgumentsContext context,
      Aggregation aggregation,
      @Nullable Window over) {
    List<SqlParser.ArgumentContext> arguments = context.argument();
    return new Call(
        Names.parts(name),
        arguments.stream().map(this::argument).toList(),
        !arguments.isEmpty() && arguments.getLast().variadic != null,
        aggregation,
        over);
  }

  private Expression argument(SqlParser.ArgumentContext context) {
    Expression value = expressions.expression(context.expression());
    return context.functionWord() == null
        ? value
        : new Expression.NamedArgument(Names.word(context.functionWord()), value);
  }

  private Expression special(SqlParser.SpecialCallContext context) {
    return switch (context) {
      case SqlParser.KeywordCallContext c ->
          new Expression.Special(
              Expression.SpecialKind.valueOf(c.kind.getText().toUpperCase(Locale.ROOT)),
              expressions.list(c.expressions()));
      case SqlParser.CastCallContext c ->
          new Expression.Cast(
              expressions.expression(c.expression()), TypeBuilder.typeName(c.typeName()));
      case SqlParser.ExtractContext c ->
          Call.builtIn(
              "extract",
              List.of(
                  Literal.string(c.getChild(2).getText()), expressions.expression(c.expression())));
      case SqlParser.PositionContext c ->
          Call.builtIn(
              "position", c.restricted().reversed().stream().map(expressions::restricted).toList());
      case SqlParser.SubstringContext c -> substring(c);
      case SqlParser.OverlayContext c ->
          c.expressions() == null
              ? Call.builtIn("overlay", expressions.list(c.expression()))
              : ordinaryCall("overlay", c.expression(0), c.expressions());
      case SqlParser.TrimContext c -> trim(c);
      case SqlParser.NormalizeContext c ->
          withNormalForm("normalize", c.expression(), c.normalForm());
      case SqlParser.CollationForContext c ->
          Call.builtIn("pg_collation_for", List.of(expressions.expression(c.expression())));
      case SqlParser.SessionValueContext c ->
          new Expression.SessionValue(
              c.keyword.getText(),
              c.IntegerLiteral() == null ? null : Names.integer(c.IntegerLiteral()));
      default -> throw new AssertionError(context.getClass());
    };
  }

  /** With commas, SUBSTRING and OVERLAY are looked up on the search path like any function. */
  private Expression ordinaryCall(
      String name, SqlParser.ExpressionContext first, SqlParser.ExpressionsContext rest) {
    List<Expression> arguments = new ArrayList<>(expressions.list(rest));
    arguments.addFirst(expressions.expression(first));
    return new Call(List.of(name), List.copyOf(arguments), false, Aggregation.NONE, null);
  }

  private Expression substring(SqlParser.SubstringContext context) {
    if (context.expressions() != null) {
      return ordinaryCall("substring", context.value, context.expressions());
    }
    List<Expression> arguments = new ArrayList<>();
    arguments.add(expressions.expression(context.value));
    if (context.similar != null) {
      arguments.addAll(expressions.patternAndEscape(context.similar));
    } else if (context.from == null) {
      arguments.add(new Literal(LiteralKind.INTEGER, "1"));
      arguments.add(
          new Expression.Cast(
              expressions.expression(context.count), TypeName.builtIn("int4", List.of())));
    } else {
      arguments.add(expressions.expression(context.from));
      if (context.count != null) {
        arguments.add(expressions.expression(context.count));
      }
    }
    return Call.builtIn("substring", List.copyOf(arguments));
  }

  private Expression trim(SqlParser.TrimContext context) {
    List<Expression> arguments = new ArrayList<>(expressions.list(context.expressions()));
    if (context.expression() != null) {
      int position = context.from == null ? 0 : arguments.size();
      arguments.add(position, expressions.expression(context.expression()));
    }
    String name =
        switch (context.side == null ? "both" : context.side.getText()) {
          case "leading" -> "ltrim";
          case "trailing" -> "rtrim";
          default -> "btrim";
        };
    return Call.builtIn(name, List.copyOf(arguments));
  }

  Expression withNormalForm(
      String function,
      SqlParser.ExpressionContext text,
      SqlParser.@Nullable NormalFormContext form) {
    String name = form == null ? "NFC" : Names.word(form).toUpperCase(Locale.ROOT);
    return Call.builtIn(function, List.of(expressions.expression(text), Literal.string(name)));
  }
}
