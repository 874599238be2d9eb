package px.server.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import px.catalog.SqlError;
import px.executor.expression.Evaluator;
import px.executor.expression.ExpressionCompiler;
import px.executor.vector.Batch;
import px.executor.vector.Constants;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Routine;
import px.plan.Type;

/** Random trees of comparisons, logic and branches, and casts through text, against PostgreSQL. */
class ExpressionTest {
  private static final int TREES = Integer.getInteger("px.trees", 400);
  private static final int ROWS = 60;
  private static final List<Type> TYPES =
      List.of(
          Type.BOOL,
          Type.INT4,
          Type.INT8,
          Type.FLOAT8,
          Type.NUMERIC,
          Type.NUMERIC,
          Type.TEXT,
          Type.TEXT,
          Samples.type(1042, "bpchar"),
          Type.DATE,
          Type.TIMESTAMP,
          Type.INTERVAL,
          Samples.type(2950, "uuid"));

  private final Oracle oracle = new Oracle();
  private final Random random = new Random(Samples.SEED);
  private final Samples samples = new Samples(oracle, random);
  private final Comparer comparer = new Comparer(oracle, random);

  // Of the tree being grown. Few values, so that comparisons often find them equal.
  private final List<Column> layout = new ArrayList<>();
  private final List<List<String>> pools = new ArrayList<>();

  private record Tree(Expr expr, String sql) {}

  @AfterEach
  void close() {
    oracle.close();
  }

  @Test
  void treesGivePostgresValues() {
    int computed = 0;
    for (int i = 0; i < TREES; i++) {
      chooseColumns();
      int depth = random.nextInt(1, 4);
      Tree tree = random.nextBoolean() ? test(depth) : value(layout.getFirst(), depth);
      computed +=
          comparer.compare(
              tree.expr(),
              tree.sql(),
              layout,
              pools.stream().map(pool -> samples.column(pool, ROWS)).toList());
    }
    comparer.assertNoDifferences();
    assertThat(computed).isGreaterThan(TREES * ROWS / 2);
  }

  @Test
  void guardsKeepRowsFromWhatWouldFail() {
    var a = new Column(0, "c0", Type.INT4);
    var b = new Column(1, "c1", Type.INT4);
    var zero = new Expr.Const(Type.INT4, "0");
    var quotient =
        new Expr.Call(
            new Routine(154, "int4div", "int4div", true, false, "/", false, false),
            List.of(a, b),
            Type.INT4,
            null);
    var isZero = new Expr.Compare(Comparison.EQUAL, b, zero);
    var positive = new Expr.Compare(Comparison.GREATER, quotient, zero);
    List<String> few = List.of("0", "0", "1", "-2", "7");
    for (Tree tree :
        List.of(
            new Tree(quotient, "c0 / c1"),
            new Tree(
                new Expr.Case(List.of(new Expr.When(isZero, a)), quotient, Type.INT4),
                "CASE WHEN c1 = 0 THEN c0 ELSE c0 / c1 END"),
            new Tree(new Expr.Coalesce(List.of(a, quotient), Type.INT4), "coalesce(c0, c0 / c1)"),
            new Tree(new Expr.Or(List.of(isZero, positive)), "c1 = 0 OR c0 / c1 > 0"),
            new Tree(
                new Expr.And(List.of(new Expr.Not(isZero), positive)),
                "c1 <> 0 AND c0 / c1 > 0"))) {
      assertThat(
              comparer.compare(
                  tree.expr(),
                  tree.sql(),
                  List.of(a, b),
                  List.of(samples.column(few, ROWS), samples.column(few, ROWS))))
          .isPositive();
    }
    comparer.assertNoDifferences();
  }

  @Test
  void castsThroughTextReadAndPrintAsPostgresDoes() {
    var text = new Column(0, "c0", Type.TEXT);
    List<String> odd =
        List.of(
            "",
            "-",
            "n/a",
            " 12 ",
            "+5",
            "1.",
            ".5",
            "-0",
            "-0.0",
            "1e3",
            "0x1F",
            "1_000",
            "2023-02-29",
            "0000-01-01",
            "99999");
    for (Type type :
        List.of(Type.INT2, Type.INT4, Type.INT8, Type.FLOAT8, Type.NUMERIC, Type.DATE)) {
      List<@Nullable String> spellings = new ArrayList<>(samples.of(type));
      spellings.addAll(odd);
      assertThat(
              comparer.compare(
                  new Expr.Convert(text, type),
                  Oracle.cast("c0", type),
                  List.of(text),
                  List.of(spellings)))
          .isGreaterThan(50);
      var typed = new Column(0, "c0", type);
      assertThat(
              comparer.compare(
                  new Expr.Convert(typed, Type.TEXT),
                  "c0::text",
                  List.of(typed),
                  List.of(samples.column(samples.of(type), ROWS))))
          .isPositive();
    }
    comparer.assertNoDifferences();
  }

  @Test
  void stringsThatOutgrowMemoryFailTheQueryOnly() {
    var column = new Column(0, "c0", Type.TEXT);
    var replace = new Routine(2087, "replace", "replace_text", true, false, null, false, false);
    Expr grown = column;
    for (int i = 0; i < 3; i++) {
      grown =
          new Expr.Call(
              replace,
              List.of(
                  grown,
                  new Expr.Const(Type.TEXT, "a"),
                  new Expr.Const(Type.TEXT, "a".repeat(1500))),
              Type.TEXT,
              Collation.C);
    }
    Evaluator evaluator =
        new ExpressionCompiler(List.of(column), comparer.settings(), oracle).evaluator(grown);
    Batch batch = Batch.of(List.of(Constants.toVector(new Expr.Const(Type.TEXT, "a"))), 1);
    assertThatThrownBy(() -> evaluator.evaluate(batch))
        .isInstanceOf(SqlError.class)
        .hasMessage("out of memory");
  }

  @Test
  void likeFindsItsRunsAnywhereInALargeHeap() {
    var column = new Column(0, "c0", Type.TEXT);
    var like = new Routine(850, "textlike", "textlike", true, false, "~~", false, false);
    List<@Nullable String> texts =
        samples.column(
            Stream.generate(() -> samples.text(40)).limit(1000).toList(), Batch.CAPACITY);
    for (String pattern : List.of("%a%", "%ab,%", "%😀日%", "%abab%Z%", "a%b %é", "% %% a%1")) {
      var call =
          new Expr.Call(
              like, List.of(column, new Expr.Const(Type.TEXT, pattern)), Type.BOOL, Collation.C);
      assertThat(
              comparer.compare(call, "c0 LIKE '" + pattern + "'", List.of(column), List.of(texts)))
          .isPositive();
    }
    comparer.assertNoDifferences();
  }

  private void chooseColumns() {
    layout.clear();
    pools.clear();
    for (int pair = random.nextInt(1, 3); pair > 0; pair--) {
      Type type = samples.pick(TYPES);
      List<String> pool = Stream.generate(() -> samples.pick(samples.of(type))).limit(4).toList();
      Type partner = type.kind() == Kind.DATE && random.nextBoolean() ? Type.TIMESTAMP : type;
      layout.add(new Column(layout.size(), "c" + layout.size(), type));
      layout.add(new Column(layout.size(), "c" + layout.size(), partner));
      pools.add(pool);
      pools.add(
          partner.equals(type)
              ? pool
              : Stream.concat(
                      Stream.of("2024-01-31 00:00:00"), samples.of(partner).stream().limit(30))
                  .toList());
    }
  }

  private Column partnerOf(Column column) {
    return layout.get(column.id() ^ 1);
  }

  private Tree constant(Column like) {
    String text = random.nextInt(12) == 0 ? null : samples.pick(pools.get(like.id()));
    return new Tree(
        new Expr.Const(like.type(), text),
        Oracle.cast(text == null ? "NULL" : "$v$" + text + "$v$", like.type()));
  }

  private List<Tree> several(Supplier<Tree> maker) {
    return Stream.generate(maker).limit(random.nextInt(2, 5)).toList();
  }

  private static List<Expr> exprs(List<Tree> trees) {
    return trees.stream().map(Tree::expr).toList();
  }

  private static String joined(List<Tree> trees, String separator) {
    return trees.stream().map(Tree::sql).collect(Collectors.joining(separator, "(", ")"));
  }

  private Tree value(Column like, int depth) {
    Type type = like.type();
    if (depth <= 0) {
      Column column =
          random.nextInt(4) == 0 && partnerOf(like).type().equals(type) ? partnerOf(like) : like;
      return random.nextInt(3) == 0 ? constant(like) : new Tree(column, column.name());
    }
    List<Tree> operands = several(() -> value(like, random.nextInt(depth)));
    return switch (random.nextInt(5)) {
      case 0 ->
          new Tree(new Expr.Coalesce(exprs(operands), type), "coalesce" + joined(operands, ", "));
      case 1 ->
          new Tree(
              new Expr.Extreme(true, exprs(operands), type), "greatest" + joined(operands, ", "));
      case 2 ->
          new Tree(
              new Expr.Extreme(false, exprs(operands), type), "least" + joined(operands, ", "));
      default -> choice(operands, depth);
    };
  }

  private Tree choice(List<Tree> results, int depth) {
    List<Expr.When> whens = new ArrayList<>();
    var sql = new StringBuilder("(CASE");
    for (Tree result : results.subList(1, results.size())) {
      Tree condition = test(depth - 1);
      whens.add(new Expr.When(condition.expr(), result.expr()));
      sql.append(" WHEN ").append(condition.sql()).append(" THEN ").append(result.sql());
    }
    Tree otherwise = results.getFirst();
    return new Tree(
        new Expr.Case(whens, otherwise.expr(), otherwise.expr().type()),
        sql + " ELSE " + otherwise.sql() + " END)");
  }

  private Tree test(int depth) {
    int shape = random.nextInt(depth <= 0 ? 5 : 10);
    Column column = samples.pick(layout);
    Tree left =
        random.nextBoolean()
            ? new Tree(column, column.name())
            : value(column, random.nextInt(Math.max(1, depth)));
    return switch (shape) {
      case 0, 1 -> comparison(left, value(partnerOf(column), 0));
      case 2 -> connective(true, several(() -> comparison(left, constant(partnerOf(column)))));
      case 3 -> {
        List<Tree> items = several(() -> constant(partnerOf(column)));
        yield new Tree(
            new Expr.InList(
                left.expr(), exprs(items).stream().map(Expr.Const.class::cast).toList()),
            "("
                + left.sql()
                + " = ANY (ARRAY["
                + items.stream().map(Tree::sql).collect(Collectors.joining(", "))
                + "]))");
      }
      case 4 -> new Tree(new Expr.IsNull(left.expr()), "(" + left.sql() + " IS NULL)");
      case 5, 6 -> {
        Tree operand = test(depth - 1);
        yield new Tree(new Expr.Not(operand.expr()), "(NOT " + operand.sql() + ")");
      }
      default -> connective(shape == 7, several(() -> test(depth - 1)));
    };
  }

  private Tree comparison(Tree left, Tree right) {
    Comparison operator = samples.pick(List.of(Comparison.values()));
    return new Tree(
        new Expr.Compare(operator, left.expr(), right.expr()),
        joined(List.of(left, right), " " + operator.symbol() + " "));
  }

  private static Tree connective(boolean and, List<Tree> terms) {
    return new Tree(
        and ? new Expr.And(exprs(terms)) : new Expr.Or(exprs(terms)),
        joined(terms, and ? " AND " : " OR "));
  }
}
