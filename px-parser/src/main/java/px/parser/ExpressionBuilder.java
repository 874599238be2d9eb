package px.parser;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;
import px.parser.grammar.SqlParser;
import px.parser.grammar.SqlParser.ExpressionContext;
import px.parser.tree.Expression;
import px.parser.tree.Expression.Call;
import px.parser.tree.Expression.Literal;
import px.parser.tree.Expression.LiteralKind;
import px.parser.tree.Expression.Operator;
import px.parser.tree.SortItem;
import px.parser.tree.Window;

/** Builds the expressions that operators make, and the clauses that are lists of expressions. */
final class ExpressionBuilder {
  private final QueryBuilder queries;
  private final Depth depth;
  private final PrimaryBuilder primaries;

  ExpressionBuilder(QueryBuilder queries, Depth depth) {
    this.queries = queries;
    this.depth = depth;
    this.primaries = new PrimaryBuilder(this, queries, depth);
  }

  List<Expression> list(SqlParser.@Nullable ExpressionsContext context) {
    return context == null ? List.of() : list(context.expression());
  }

  List<Expression> list(List<ExpressionContext> contexts) {
    return contexts.stream().map(this::expression).toList();
  }

  @Nullable Expression optional(@Nullable ExpressionContext context) {
    return context == null ? null : expression(context);
  }

  Expression expression(ExpressionContext context) {
    return depth.below(() -> build(context));
  }

  Expression tableFunction(SqlParser.TableFunctionContext context) {
    return primaries.tableFunction(context);
  }

  private Expression build(ExpressionContext context) {
    return switch (context) {
      case SqlParser.PrimaryExpressionContext c -> primaries.primary(c.primary());
      case SqlParser.InfixContext c ->
          infix(List.of(c.op.getText()), c.expression(0), c.expression(1));
      case SqlParser.AndContext c -> new Expression.And(chain(c));
      case SqlParser.OrContext c -> new Expression.Or(chain(c));
      case SqlParser.NotContext c -> new Expression.Not(expression(c.expression()));
      case SqlParser.CastContext c ->
          new Expression.Cast(expression(c.expression()), TypeBuilder.typeName(c.typeName()));
      case SqlParser.SignedContext c -> signed(c.sign, expression(c.expression()));
      case SqlParser.CollateContext c ->
          new Expression.Collate(expression(c.expression()), Names.parts(c.qualifiedName()));
      case SqlParser.AtTimeZoneContext c ->
          Call.builtIn("timezone", list(c.expression().reversed()));
      case SqlParser.PrefixContext c ->
          new Operator(Names.parts(c.otherOperator()), null, expression(c.expression()));
      case SqlParser.OtherInfixContext c ->
          infix(Names.parts(c.otherOperator()), c.expression(0), c.expression(1));
      case SqlParser.OverlapsContext c -> overlaps(c);
      case SqlParser.LikeContext c -> like(c);
      case SqlParser.InContext c -> in(c);
      case SqlParser.BetweenContext c ->
          new Expression.Between(
              expression(c.expression(0)),
              restricted(c.restricted()),
              expression(c.expression(1)),
              Names.is(c.symmetry, "symmetric"),
              c.not != null);
      case SqlParser.IsDistinctContext c ->
          new Expression.IsDistinct(
              expression(c.expression(0)), expression(c.expression(1)), c.not != null);
      case SqlParser.IsContext c -> is(c);
      case SqlParser.IsNormalizedContext c ->
          negateIf(
              c.not, primaries.withNormalForm("is_normalized", c.expression(), c.normalForm()));
      default -> throw ParseException.near("ESCAPE");
    };
  }

  Expression restricted(SqlParser.RestrictedContext context) {
    if (context.primary() != null) {
      return depth.below(() -> primaries.primary(context.primary()));
    }
    List<Expression> operands =
        depth.below(() -> context.restricted().stream().map(this::restricted).toList());
    if (context.typeName() != null) {
      return new Expression.Cast(operands.getFirst(), TypeBuilder.typeName(context.typeName()));
    }
    if (context.op != null && operands.size() == 1) {
      return signed(context.op, operands.getFirst());
    }
    return new Operator(
        context.op != null ? List.of(context.op.getText()) : Names.parts(context.otherOperator()),
        operands.size() == 1 ? null : operands.getFirst(),
        operands.getLast());
  }

  /** The terms of {@code a AND b AND ...}, read in a loop because there may be thousands. */
  private List<Expression> chain(ExpressionContext context) {
    List<ExpressionContext> terms = new ArrayList<>();
    ExpressionContext rest = context;
    while (rest.getClass() == context.getClass()) {
      terms.add(rest.getRuleContext(ExpressionContext.class, 1));
      rest = rest.getRuleContext(ExpressionContext.class, 0);
    }
    terms.add(rest);
    return list(terms.reversed());
  }

  private static Expression signed(Token sign, Expression operand) {
    if (Names.is(sign, "-")
        && operand instanceof Literal(LiteralKind kind, String text)
        && (kind == LiteralKind.INTEGER || kind == LiteralKind.DECIMAL)) {
      return new Literal(kind, text.startsWith("-") ? text.substring(1) : "-" + text);
    }
    return Operator.of(sign.getText(), null, operand);
  }

  private Expression infix(List<String> operator, ExpressionContext left, ExpressionContext right) {
    if (right instanceof SqlParser.PrimaryExpressionContext primary
        && primary.primary() instanceof SqlParser.QuantifiedContext set) {
      boolean all = Names.is(set.kind, "all");
      return set.subquery() != null
          ? new Expression.CompareQuery(
              operator, all, expression(left), queries.query(set.subquery().query()))
          : new Expression.CompareArray(
              operator, all, expression(left), expression(set.expression()));
    }
    return new Operator(operator, expression(left), expression(right));
  }

  private Expression like(SqlParser.LikeContext context) {
    boolean similar = Names.is(context.op, "similar");
    String matches = similar ? "~" : Names.is(context.op, "like") ? "~~" : "~~*";
    String operator = context.not == null ? matches : "!" + matches;
    ExpressionContext pattern = context.expression(1);
    if (!similar && !(pattern instanceof SqlParser.EscapeContext)) {
      return infix(List.of(operator), context.expression(0), pattern);
    }
    return Operator.of(
        operator,
        expression(context.expression(0)),
        Call.builtIn(similar ? "similar_to_escape" : "like_escape", patternAndEscape(pattern)));
  }

  List<Expression> patternAndEscape(ExpressionContext context) {
    return list(context instanceof SqlParser.EscapeContext c ? c.expression() : List.of(context));
  }

  private Expression in(SqlParser.InContext context) {
    Expression value = expression(context.expression());
    if (context.subquery() == null) {
      return new Expression.InList(value, list(context.expressions()), context.not != null);
    }
    return negateIf(
        context.not,
        new Expression.CompareQuery(
            List.of("="), false, value, queries.query(context.subquery().query())));
  }

  private Expression is(SqlParser.IsContext context) {
    String test = context.test.getText();
    return new Expression.Is(
        expression(context.expression()),
        test.endsWith("null")
            ? Expression.Test.NULL
            : Expression.Test.valueOf(test.toUpperCase(Locale.ROOT)),
        context.not != null || test.equals("notnull"));
  }

  private Expression overlaps(SqlParser.OverlapsContext context) {
    List<Expression> ends = new ArrayList<>();
    for (Expression period : list(context.expression())) {
      if (!(period instanceof Expression.Row row)) {
        throw ParseException.near("OVERLAPS");
      }
      ends.addAll(row.fields());
    }
    return Call.builtIn("overlaps", List.copyOf(ends));
  }

  private static Expression negateIf(@Nullable Token not, Expression expression) {
    return not == null ? expression : new Expression.Not(expression);
  }

  List<SortItem> orderBy(SqlParser.@Nullable OrderByContext context) {
    return context == null ? List.of() : context.sortItem().stream().map(this::sortItem).toList();
  }

  private SortItem sortItem(SqlParser.SortItemContext context) {
    return new SortItem(
        expression(context.expression()),
        context.desc != null,
        context.anyOperator() == null ? List.of() : Names.parts(context.anyOperator()),
        context.nulls == null ? null : Names.is(context.nulls, "first"));
  }

  Window window(SqlParser.WindowContext context) {
    return new Window(
        context.name() == null ? null : Names.word(context.name()),
        list(context.expressions()),
        orderBy(context.orderBy()),
        context.frame() == null ? null : frame(context.frame()));
  }

  private Window.Frame frame(SqlParser.FrameContext context) {
    Window.Exclusion exclusion =
        switch (context.exclusion == null ? "" : context.exclusion.getText()) {
          case "current" -> Window.Exclusion.CURRENT_ROW;
          case "group" -> Window.Exclusion.GROUP;
          case "ties" -> Window.Exclusion.TIES;
          default -> Window.Exclusion.NO_OTHERS;
        };
    return new Window.Frame(
        Window.Unit.valueOf(context.unit.getText().toUpperCase(Locale.ROOT)),
        bound(context.frameBound(0)),
        bound(context.frameBound(1)),
        exclusion);
  }

  private Window.Bound bound(SqlParser.@Nullable FrameBoundContext context) {
    if (context == null || context.side == null) {
      return new Window.Bound(Window.BoundKind.CURRENT_ROW, null);
    }
    String side = context.side.getText().toUpperCase(Locale.ROOT);
    return new Window.Bound(
        Window.BoundKind.valueOf(context.expression() == null ? "UNBOUNDED_" + side : side),
        optional(context.expression()));
  }
}
