package px.optimizer.bind;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.catalog.Attribute;
import px.catalog.PgCollation;
import px.catalog.Unsupported;
import px.catalog.connect.Sql;
import px.parser.tree.Expression;
import px.parser.tree.Query;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Type;

/** Binds the expressions of one level of a query. */
final class ExpressionBinder {
  private final Binding binding;
  private final Scope scope;
  private final @Nullable Block block;
  private final Predicates predicates = new Predicates(this);
  private final IdentityHashMap<Expression, String> subqueryNames = new IdentityHashMap<>();

  /** Without a block, as in WHERE, there can be no aggregate, window or set-returning call. */
  ExpressionBinder(Binding binding, Scope scope, @Nullable Block block) {
    this.binding = binding;
    this.scope = scope;
    this.block = block;
  }

  Binding binding() {
    return binding;
  }

  Scope scope() {
    return scope;
  }

  List<String> searchPath() {
    return scope.origin().searchPath();
  }

  Block block(String function) {
    if (block == null) {
      throw new Unsupported(
          function + "() returns a set, or belongs to an outer query, where px cannot run it");
    }
    return block;
  }

  /** The name of an expression that has been bound. */
  String name(Expression expression) {
    return OutputNames.of(expression, subqueryNames);
  }

  /** The result is of unknown type if it is a quoted literal or NULL. */
  Expr bind(Expression expression) {
    binding.step();
    return switch (expression) {
      case Expression.Literal literal -> Literals.of(literal, binding.types);
      case Expression.Parameter(int number) -> parameter(number);
      case Expression.ColumnName(List<String> name) -> scope.column(name);
      case Expression.Operator operator -> predicates.operator(operator);
      case Expression.And(List<Expression> terms) -> new Expr.And(conditions(terms));
      case Expression.Or(List<Expression> terms) -> new Expr.Or(conditions(terms));
      case Expression.Not(Expression value) -> new Expr.Not(condition(value));
      case Expression.Is test -> predicates.is(test);
      case Expression.IsDistinct test -> predicates.isDistinct(test);
      case Expression.Between between -> bind(Predicates.expand(between));
      case Expression.InList in -> predicates.inList(in);
      case Expression.CompareArray any -> predicates.compareArray(any);
      case Expression.CompareQuery any -> predicates.compareQuery(any);
      case Expression.Exists(Query query) ->
          new Expr.Subquery(
              Expr.Subquery.Form.EXISTS,
              Projection.only(subquery(query).plan(), List.of()),
              Exprs.TRUE,
              Type.BOOL);
      case Expression.ScalarQuery scalar -> scalar(scalar);
      case Expression.ArrayQuery(Query query) -> ArrayValues.collect(binding, subquery(query));
      case Expression.ArrayOf(List<Expression> elements) ->
          ArrayValues.of(binding, binding.coercions.toCommonType(list(elements)));
      case Expression.Subscript subscript -> ArrayValues.subscript(this, subscript);
      case Expression.Field field -> field(field);
      case Expression.Cast cast -> cast(cast);
      case Expression.Collate collate -> collate(collate);
      case Expression.Case choice -> choice(choice);
      case Expression.Special special -> special(special);
      case Expression.SessionValue value -> sessionValue(value);
      case Expression.Call call -> new CallBinder(this, call).bind();
      case Expression.Row _, Expression.Star _, Expression.NamedArgument _ ->
          throw new Unsupported("px compares rows, but does not use them as values");
    };
  }

  /** Binds where nothing will give a literal its type. */
  Expr value(Expression expression) {
    return binding.coercions.known(bind(expression));
  }

  Expr condition(Expression expression) {
    return binding.coercions.assign(bind(expression), Oids.BOOL);
  }

  List<Expr> list(List<Expression> expressions) {
    return expressions.stream().map(this::bind).toList();
  }

  Operators.Resolved resolve(List<String> operator, Expr left, Expr right) {
    return binding.operators.resolve(operator, searchPath(), List.of(left, right));
  }

  Expr operator(List<String> name, Expr left, Expr right) {
    return binding.operators.apply(resolve(name, left, right));
  }

  Result subquery(Query query) {
    return QueryBinder.bind(binding, query, scope);
  }

  private List<Expr> conditions(List<Expression> terms) {
    return terms.stream().map(this::condition).toList();
  }

  private Expr parameter(int number) {
    List<Integer> declared = binding.session.parameterTypes();
    if (number < 1 || number > declared.size()) {
      throw new Unsupported("there is no parameter $" + number);
    }
    Type type = binding.types.of(declared.get(number - 1)).withTypmod(-1);
    binding.types.requireConstructible(type.oid());
    return Literals.sql("$" + number + "::" + type.sqlName(), type);
  }

  private Expr scalar(Expression.ScalarQuery scalar) {
    Result rows = subquery(scalar.query());
    Column column = rows.onlyColumn();
    subqueryNames.put(scalar, rows.names().getFirst());
    return new Expr.Subquery(Expr.Subquery.Form.SCALAR, rows.exactPlan(), column, column.type());
  }

  private Expr field(Expression.Field field) {
    Expr value = bind(field.value());
    String name = field.field();
    Optional<Attribute> attribute =
        name == null || !binding.types.isComposite(value.type())
            ? Optional.empty()
            : binding
                .catalog
                .relation(binding.catalog.type(value.type().oid()).relation())
                .column(name);
    if (attribute.isEmpty()) {
      throw new Unsupported("px selects only single fields, and only of composite values");
    }
    return new Expr.Sql(
        List.of("", "." + Sql.identifier(attribute.get().name())),
        List.of(value),
        binding.types.of(attribute.get()));
  }

  private Expr cast(Expression.Cast cast) {
    Type type = binding.types.named(cast.type(), searchPath());
    if (cast.value() instanceof Expression.ArrayOf array
        && binding.types.elementOf(type.oid()) != 0) {
      return ArrayValues.cast(this, array, type);
    }
    return binding.coercions.explicit(bind(cast.value()), type);
  }

  private Expr collate(Expression.Collate collate) {
    String name = collate.collation().getLast();
    PgCollation collation =
        binding
            .catalog
            .findCollation(Origin.routineSchemas(collate.collation(), searchPath()), name)
            .orElseThrow(() -> new Unsupported("collation \"" + name + "\" is unknown to px"));
    return binding.collations.state(
        bind(collate.value()), binding.types.collation(collation.oid()));
  }

  private Expr choice(Expression.Case choice) {
    Expression operand = choice.operand();
    Expression otherwise = choice.otherwise();
    List<Expr> conditions = new ArrayList<>();
    // ELSE counts first in choosing the type.
    List<Expr> results = new ArrayList<>();
    results.add(bind(otherwise == null ? Expression.Literal.NULL : otherwise));
    for (Expression.When when : choice.whens()) {
      conditions.add(
          operand == null
              ? condition(when.condition())
              : operator(List.of("="), value(operand), bind(when.condition())));
      results.add(bind(when.result()));
    }
    List<Expr> converted = binding.coercions.toCommonType(results);
    List<Expr.When> whens =
        IntStream.range(0, conditions.size())
            .mapToObj(i -> new Expr.When(conditions.get(i), converted.get(i + 1)))
            .toList();
    return binding.collations.build(
        converted,
        binding.coercions.sharedType(converted),
        type -> new Expr.Case(whens, converted.getFirst(), type));
  }

  private Expr special(Expression.Special special) {
    List<Expr> arguments = list(special.arguments());
    return switch (special.kind()) {
      case GROUPING -> block("grouping").grouping(arguments);
      case NULLIF -> nullIf(arguments, special.arguments().getFirst());
      case COALESCE -> {
        List<Expr> values = binding.coercions.toCommonType(arguments);
        yield binding.collations.build(
            values, binding.coercions.sharedType(values), type -> new Expr.Coalesce(values, type));
      }
      case GREATEST, LEAST -> {
        List<Expr> values = binding.coercions.toCommonType(arguments);
        List<Expr> alike = binding.collations.unify(values, binding.collations.derive(values));
        boolean greatest = special.kind() == Expression.SpecialKind.GREATEST;
        yield binding.collations.build(
            values,
            binding.coercions.sharedType(values),
            type -> new Expr.Extreme(greatest, alike, type));
      }
    };
  }

  /** The first argument is bound again, because a subquery's plan may stand in one place only. */
  private Expr nullIf(List<Expr> arguments, Expression first) {
    Operators.Resolved equal = resolve(List.of("="), arguments.getFirst(), arguments.getLast());
    Expr value = binding.coercions.implicit(bind(first), equal.operands().getFirst().type().oid());
    Expr condition = binding.operators.apply(equal);
    return binding.collations.build(
        equal.operands(),
        value.type(),
        type -> new Expr.Case(List.of(new Expr.When(condition, Exprs.nullOf(type))), value, type));
  }

  private Expr sessionValue(Expression.SessionValue value) {
    int type =
        switch (value.keyword()) {
          case "current_date" -> Oids.DATE;
          case "current_time" -> Oids.TIMETZ;
          case "current_timestamp" -> Oids.TIMESTAMPTZ;
          case "localtime" -> Oids.TIME;
          case "localtimestamp" -> Oids.TIMESTAMP;
          default -> Oids.NAME;
        };
    String precision = value.precision() == null ? "" : "(" + value.precision() + ")";
    return Literals.sql(value.keyword() + precision, binding.types.of(type));
  }
}
