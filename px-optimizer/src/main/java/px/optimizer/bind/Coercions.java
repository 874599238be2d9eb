package px.optimizer.bind;

import java.util.List;
import java.util.Optional;
import px.catalog.Catalog;
import px.catalog.PgCast;
import px.catalog.PgCast.Context;
import px.catalog.PgFunction;
import px.catalog.PgType;
import px.catalog.Unsupported;
import px.plan.ClockWords;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Routine;
import px.plan.Type;

/** Converts values between types, by the rules of the manual's chapter "Type Conversion". */
final class Coercions {
  static final char STRING_CATEGORY = 'S';

  /** How one type becomes another. */
  enum Path {
    NONE,
    RELABEL,
    FUNCTION,
    BY_ELEMENT,
    THROUGH_TEXT
  }

  private final Catalog catalog;
  private final Types types;
  private final Collations collations;
  private final Routines routines;

  Coercions(Catalog catalog, Types types, Collations collations, Routines routines) {
    this.catalog = catalog;
    this.types = types;
    this.collations = collations;
    this.routines = routines;
  }

  Path path(int source, int target, Context context) {
    if (source == target) {
      return Path.RELABEL;
    }
    Optional<PgCast> listed = catalog.cast(source, target);
    if (listed.isPresent()) {
      return listed.get().context().compareTo(context) > 0
          ? Path.NONE
          : switch (listed.get().method()) {
            case FUNCTION -> Path.FUNCTION;
            case BINARY -> Path.RELABEL;
            case IN_OUT -> Path.THROUGH_TEXT;
          };
    }
    int from = types.elementOf(source);
    int to = types.elementOf(target);
    if (from != 0 && to != 0 && path(from, to, context) != Path.NONE) {
      return Path.BY_ELEMENT;
    }
    boolean toText =
        context != Context.IMPLICIT && catalog.type(target).category() == STRING_CATEGORY;
    boolean fromText =
        context == Context.EXPLICIT && catalog.type(source).category() == STRING_CATEGORY;
    return toText || fromText ? Path.THROUGH_TEXT : Path.NONE;
  }

  boolean isImplicit(int source, int target) {
    return source == Oids.UNKNOWN
        || path(source, catalog.baseType(target).oid(), Context.IMPLICIT) != Path.NONE;
  }

  Expr implicit(Expr value, int target) {
    return value.type().oid() == target
        ? value
        : convert(value, types.of(target), Context.IMPLICIT);
  }

  Expr assign(Expr value, int target) {
    return convert(value, types.of(target), Context.ASSIGNMENT);
  }

  /** A literal that nothing has given a type is text. */
  Expr known(Expr value) {
    return Types.isUnknown(value) ? implicit(value, Oids.TEXT) : value;
  }

  /** A cast as the query wrote it. */
  Expr explicit(Expr value, Type target) {
    if (Types.isUnknown(value)
        && value instanceof Expr.Const(_, String text)
        && text != null
        && target.oid() == Oids.INTERVAL) {
      return Literals.readInterval(text, target);
    }
    return withTypmod(convert(value, target, Context.EXPLICIT), target);
  }

  /** The type that the branches of CASE, UNION and the like all become. */
  int commonType(List<Integer> oids) {
    int common = findCommonType(oids);
    if (common == 0) {
      throw new Unsupported("px found no common type for a list of values");
    }
    return common;
  }

  /** The same, or 0 if there is none. */
  int findCommonType(List<Integer> oids) {
    int best = Oids.UNKNOWN;
    for (int next : oids) {
      if (next == Oids.UNKNOWN || next == best) {
        continue;
      }
      if (best != Oids.UNKNOWN && catalog.type(best).category() != catalog.type(next).category()) {
        return 0;
      }
      if (best == Oids.UNKNOWN
          || (!catalog.type(best).preferred()
              && isImplicit(best, next)
              && !isImplicit(next, best))) {
        best = next;
      }
    }
    int common = best == Oids.UNKNOWN ? Oids.TEXT : best;
    return oids.stream().allMatch(oid -> isImplicit(oid, common)) ? common : 0;
  }

  List<Expr> toCommonType(List<Expr> values) {
    int common = commonType(Oids.of(values));
    return values.stream().map(value -> implicit(value, common)).toList();
  }

  /** The type of a choice among values of one type: a modifier stays only if all have it. */
  Type sharedType(List<? extends Expr> values) {
    Type first = values.getFirst().type();
    boolean same = values.stream().allMatch(value -> value.type().typmod() == first.typmod());
    return types.of(first.oid()).withTypmod(same ? first.typmod() : -1);
  }

  private Expr convert(Expr value, Type wanted, Context context) {
    int source = value.type().oid();
    Type target = wanted.withTypmod(-1);
    if (source == target.oid()) {
      return value;
    }
    if (source == Oids.UNKNOWN && value instanceof Expr.Const(Type type, String text)) {
      List<Expr> collated = type.collation() == null ? List.of() : List.of(value);
      return collations.build(collated, target, result -> Literals.read(text, result));
    }
    List<Expr> input = List.of(value);
    return switch (path(source, target.oid(), context)) {
      case RELABEL -> collations.build(input, target, result -> new Expr.Relabel(value, result));
      case THROUGH_TEXT -> convertText(value, target);
      case FUNCTION ->
          Literals.convertNumber(value, target)
              .orElseGet(() -> callCast(value, source, wanted, context));
      case BY_ELEMENT -> convertElements(value, wanted, context);
      case NONE ->
          throw new Unsupported(
              "px found no cast from %s to %s".formatted(value.type().sqlName(), target.sqlName()));
    };
  }

  private Expr convertText(Expr value, Type target) {
    int element = types.elementOf(target.oid());
    // A time without its zone gets today's offset. In an array of a domain, the words go unnoticed.
    if (!ConstantFolder.isConstant(value)
        && (target.oid() == Oids.TIMETZ
            || element == Oids.TIMETZ
            || (ClockWords.canOccurIn(element) && !Catalog.isBuiltIn(target.oid())))) {
      throw new Unsupported("a cast to %s can depend on the clock".formatted(target.sqlName()));
    }
    return collations.build(List.of(value), target, result -> new Expr.Convert(value, result));
  }

  /** A cast's function may also take the modifier, and whether the cast is explicit. */
  private Expr callCast(Expr value, int source, Type target, Context context) {
    PgFunction function =
        catalog.function(catalog.cast(source, target.oid()).orElseThrow().function());
    Routine routine = routines.cast(function);
    int declared = function.argumentTypes().getFirst();
    boolean polymorphic = catalog.type(declared).kind() == PgType.Kind.PSEUDO;
    List<Expr> arguments =
        List.of(
                polymorphic ? value : implicit(value, declared),
                Literals.int4(target.typmod()),
                context == Context.EXPLICIT ? Exprs.TRUE : Exprs.FALSE)
            .subList(0, function.argumentTypes().size());
    Type result = arguments.size() > 1 ? target : target.withTypmod(-1);
    if (function.returnType() == target.oid()) {
      return routines.call(routine, arguments, result);
    }
    Expr call = routines.call(routine, arguments, types.of(function.returnType()));
    return collations.build(List.of(call), result, type -> new Expr.Relabel(call, type));
  }

  private Expr convertElements(Expr array, Type target, Context context) {
    // Converting one element refuses a cast whose function px may not run.
    Expr element = new Column(0, "element", types.of(types.elementOf(array.type().oid())));
    Expr converted = convert(element, types.of(types.elementOf(target.oid())), context);
    if (converted instanceof Expr.Call call) {
      Routines.requireRunsOnWorkers(call.routine());
    }
    if (converted instanceof Expr.Convert && ClockWords.canOccurIn(converted.type().oid())) {
      // Reading the whole array's text gives the same, and is searched for words like 'today'.
      return convertText(array, target.withTypmod(-1));
    }
    return collations.build(
        List.of(array),
        target.withTypmod(-1),
        type -> new Expr.Sql(List.of("", "::" + type.sqlName()), List.of(array), type));
  }

  private Expr withTypmod(Expr value, Type target) {
    if (target.typmod() < 0 || target.typmod() == value.type().typmod()) {
      return value;
    }
    if (catalog.cast(target.oid(), target.oid()).isEmpty()) {
      throw new Unsupported("px does not apply a length or precision to the elements of an array");
    }
    return callCast(value, target.oid(), target, Context.EXPLICIT);
  }
}
