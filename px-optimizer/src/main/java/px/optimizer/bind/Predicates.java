package px.optimizer.bind;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import px.catalog.Unsupported;
import px.parser.tree.Expression;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Plans;
import px.plan.Type;

/** Binds operators and tests, which alone can take rows: {@code (a, b) < (1, 2)}. */
final class Predicates {
  private static final List<String> EQUALS = List.of("=");

  private final ExpressionBinder binder;

  Predicates(ExpressionBinder binder) {
    this.binder = binder;
  }

  /** BETWEEN as the comparisons that PostgreSQL defines it by. */
  static Expression expand(Expression.Between between) {
    Expression forward = range(between, between.low(), between.high());
    if (!between.symmetric()) {
      return forward;
    }
    List<Expression> both = List.of(forward, range(between, between.high(), between.low()));
    return between.negated() ? new Expression.And(both) : new Expression.Or(both);
  }

  private static Expression range(Expression.Between between, Expression low, Expression high) {
    boolean negated = between.negated();
    List<Expression> ends =
        List.of(
            Expression.Operator.of(negated ? "<" : ">=", between.value(), low),
            Expression.Operator.of(negated ? ">" : "<=", between.value(), high));
    return negated ? new Expression.Or(ends) : new Expression.And(ends);
  }

  Expr operator(Expression.Operator operator) {
    Expression left = operator.left();
    if (left == null) {
      Operators operators = binder.binding().operators;
      List<Expr> operand = List.of(binder.bind(operator.right()));
      return operators.apply(operators.resolve(operator.name(), binder.searchPath(), operand));
    }
    if (left instanceof Expression.Row first && operator.right() instanceof Expression.Row second) {
      return compareRows(operator.name(), fields(first), fields(second));
    }
    return binder.operator(operator.name(), binder.bind(left), binder.bind(operator.right()));
  }

  Expr is(Expression.Is test) {
    if (test.test() == Expression.Test.NULL) {
      if (test.value() instanceof Expression.Row row) {
        return Exprs.and(
            fields(row).stream()
                .map(field -> binder.binding().coercions.known(field.get()))
                .map(field -> not(test.negated(), new Expr.IsNull(field)))
                .toList());
      }
      Expr value = binder.value(test.value());
      return binder.binding().types.isComposite(value.type())
          ? new Expr.Sql(
              List.of("", test.negated() ? " IS NOT NULL" : " IS NULL"), List.of(value), Type.BOOL)
          : not(test.negated(), new Expr.IsNull(value));
    }
    Expr value = binder.condition(test.value());
    Expr holds =
        test.test() == Expression.Test.UNKNOWN
            ? new Expr.IsNull(value)
            : new Expr.Coalesce(
                List.of(not(test.test() == Expression.Test.FALSE, value), Exprs.FALSE), Type.BOOL);
    return not(test.negated(), holds);
  }

  Expr isDistinct(Expression.IsDistinct test) {
    Expression left = test.left();
    Expression right = test.right();
    if (left instanceof Expression.Row first && right instanceof Expression.Row second) {
      List<Expr> pairs = new ArrayList<>();
      for (int i = 0; i < first.fields().size(); i++) {
        pairs.add(
            isDistinct(
                new Expression.IsDistinct(first.fields().get(i), second.fields().get(i), true)));
      }
      return not(!test.negated(), Exprs.and(pairs));
    }
    if (left.equals(Expression.Literal.NULL) || right.equals(Expression.Literal.NULL)) {
      return not(!test.negated(), isNull(left.equals(Expression.Literal.NULL) ? right : left));
    }
    Expr equal = binder.operator(EQUALS, binder.bind(left), binder.bind(right));
    if (equal instanceof Expr.Compare(_, Expr first, Expr second)) {
      return new Expr.Compare(
          test.negated() ? Comparison.NOT_DISTINCT : Comparison.DISTINCT, first, second);
    }
    Expr bothNull = new Expr.And(List.of(isNull(left), isNull(right)));
    return not(!test.negated(), new Expr.Coalesce(List.of(equal, bothNull), Type.BOOL));
  }

  private Expr isNull(Expression value) {
    return new Expr.IsNull(binder.value(value));
  }

  /** As in PostgreSQL, two or more items that use no column of this level share one type. */
  Expr inList(Expression.InList in) {
    List<String> operator = List.of(in.negated() ? "<>" : "=");
    List<Expr> tests = new ArrayList<>();
    if (in.value() instanceof Expression.Row) {
      in.list()
          .forEach(row -> tests.add(operator(new Expression.Operator(operator, in.value(), row))));
      return combine(in.negated(), tests);
    }
    List<Expr> fixed = new ArrayList<>();
    List<Expr> varying = new ArrayList<>();
    for (Expression item : in.list()) {
      int references = binder.scope().ownReferences();
      Expr value = binder.bind(item);
      (binder.scope().ownReferences() == references ? fixed : varying).add(value);
    }
    Binding binding = binder.binding();
    Expr value = binder.bind(in.value());
    List<Integer> types = new ArrayList<>(Oids.of(fixed));
    types.addFirst(value.type().oid());
    int common = fixed.size() > 1 ? binding.coercions.findCommonType(types) : 0;
    if (common != 0 && binding.types.elementOf(common) == 0) {
      fixed.replaceAll(item -> binding.coercions.implicit(item, common));
      Collation collation = binding.collations.derive(fixed).collation();
      if (fixed.stream().allMatch(item -> Objects.equals(item.type().collation(), collation))) {
        inConstants(operator, in.negated(), value, fixed)
            .ifPresent(test -> {
              tests.add(test);
              fixed.clear();
            });
      }
    }
    for (Expr item : Plans.concat(fixed, varying)) {
      tests.add(binder.operator(operator, binder.bind(in.value()), item));
    }
    return combine(in.negated(), tests);
  }

  /** One test for the whole list, if all of it is constant and compares in the ordinary way. */
  private Optional<Expr> inConstants(
      List<String> operator, boolean negated, Expr value, List<Expr> items) {
    if (!items.stream().allMatch(ConstantFolder::isConstant)) {
      return Optional.empty();
    }
    Binding binding = binder.binding();
    return listable(binder.operator(operator, value, items.getFirst()), negated)
        .map(sample -> {
          Type type = sample.right().type().withTypmod(-1);
          List<Expr.Const> constants =
              items.stream()
                  .map(item -> binding.coercions.implicit(item, type.oid()))
                  .map(item -> new Expr.Const(type, binding.constants.value(item).text()))
                  .toList();
          return not(negated, new Expr.InList(sample.left(), constants));
        });
  }

  private static Optional<Expr.Compare> listable(Expr test, boolean all) {
    return test instanceof Expr.Compare compare
            && compare.operator() == (all ? Comparison.NOT_EQUAL : Comparison.EQUAL)
            && compare.left().type().kind() != Kind.OPAQUE
            && !ConstantFolder.isConstant(compare.left())
        ? Optional.of(compare)
        : Optional.empty();
  }

  Expr compareArray(Expression.CompareArray any) {
    Binding binding = binder.binding();
    Expr value = binder.bind(any.left());
    Expr given = binder.bind(any.array());
    Expr element =
        Types.isUnknown(given)
            ? given
            : binding.collations.build(
                List.of(given),
                binding.types.of(binding.types.elementOf(given.type().oid())),
                type -> new Column(0, "element", type));
    Operators.Resolved resolved = binder.resolve(any.operator(), value, element);
    Expr sample = binding.operators.apply(resolved);
    Expr array =
        binding.coercions.implicit(
            given, binding.types.arrayOf(resolved.operands().getLast().type().oid()));
    Optional<Expr.Compare> listable = listable(sample, any.all());
    if (listable.isPresent() && ConstantFolder.isConstant(array)) {
      return inElements(listable.get(), array, any.all());
    }
    if (sample instanceof Expr.Call call) {
      Routines.requireRunsOnWorkers(call.routine());
    }
    List<Expr> sides = List.of(resolved.operands().getFirst(), array);
    String test =
        " OPERATOR(pg_catalog.%s) %s "
            .formatted(resolved.operator().name(), any.all() ? "ALL" : "ANY");
    return new Expr.Sql(
        List.of("", test, ""),
        binding.collations.unify(sides, binding.collations.derive(sides)),
        Type.BOOL);
  }

  private Expr inElements(Expr.Compare sample, Expr array, boolean negated) {
    Optional<List<Expr.Const>> elements =
        binder.binding().constants.elements(array, sample.right().type());
    if (elements.isPresent() && !elements.get().isEmpty()) {
      return not(negated, new Expr.InList(sample.left(), elements.get()));
    }
    if (elements.isEmpty()) {
      return Exprs.nullOf(Type.BOOL);
    }
    return negated ? Exprs.TRUE : Exprs.FALSE;
  }

  Expr compareQuery(Expression.CompareQuery any) {
    Result rows = binder.subquery(any.query());
    List<Supplier<Expr>> left =
        any.left() instanceof Expression.Row row
            ? fields(row)
            : List.of(() -> binder.bind(any.left()));
    List<Supplier<Expr>> right =
        rows.columns().stream().<Supplier<Expr>>map(column -> () -> column).toList();
    Expr test = compareRows(any.operator(), left, right);
    if (any.all()) {
      test =
          test instanceof Expr.Compare(Comparison operator, Expr first, Expr second)
              ? new Expr.Compare(operator.negated(), first, second)
              : new Expr.Not(test);
    }
    return not(
        any.all(), new Expr.Subquery(Expr.Subquery.Form.ANY, rows.exactPlan(), test, Type.BOOL));
  }

  /** Each use of a field binds it anew, because a subquery's plan may stand in one place only. */
  private List<Supplier<Expr>> fields(Expression.Row row) {
    if (row.fields().stream().anyMatch(Expression.Star.class::isInstance)) {
      throw new Unsupported("px does not expand * within a row");
    }
    return row.fields().stream().<Supplier<Expr>>map(field -> () -> binder.bind(field)).toList();
  }

  private Expr compareRows(
      List<String> operator, List<Supplier<Expr>> left, List<Supplier<Expr>> right) {
    String symbol = operator.getLast();
    int last = left.size() - 1;
    if (last == 0 || symbol.equals("=") || symbol.equals("<>")) {
      return combine(
          symbol.equals("="),
          IntStream.rangeClosed(0, last)
              .mapToObj(i -> binder.operator(operator, left.get(i).get(), right.get(i).get()))
              .toList());
    }
    if (!Set.of("<", "<=", ">", ">=").contains(symbol) || operator.size() > 1 || last > 32) {
      throw new Unsupported("px does not compare these rows with " + symbol);
    }
    // The first pair that is not equal decides.
    Expr rest = binder.operator(operator, left.get(last).get(), right.get(last).get());
    for (int i = last - 1; i >= 0; i--) {
      Expr decides =
          binder.operator(List.of(symbol.substring(0, 1)), left.get(i).get(), right.get(i).get());
      Expr equal = binder.operator(EQUALS, left.get(i).get(), right.get(i).get());
      rest = new Expr.Or(List.of(decides, new Expr.And(List.of(equal, rest))));
    }
    return rest;
  }

  private static Expr combine(boolean all, List<Expr> tests) {
    if (tests.size() == 1) {
      return tests.getFirst();
    }
    return all ? new Expr.And(List.copyOf(tests)) : new Expr.Or(List.copyOf(tests));
  }

  private static Expr not(boolean negated, Expr test) {
    return negated ? new Expr.Not(test) : test;
  }
}
