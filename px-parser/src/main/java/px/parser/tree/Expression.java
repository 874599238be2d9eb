package px.parser.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value expression. Syntax that PostgreSQL defines as a call or an operator (EXTRACT, TRIM, AT
 * TIME ZONE, LIKE, SIMILAR TO) is already that call or operator. Names are lists of their dotted
 * parts.
 */
public sealed interface Expression {
  /** A constant; a minus sign before a number is part of it. */
  record Literal(LiteralKind kind, String text) implements Expression {
    public static final Literal NULL = new Literal(LiteralKind.NULL, "");

    public static Literal string(String text) {
      return new Literal(LiteralKind.STRING, text);
    }
  }

  /** The forms of constants. The text of a boolean is {@code true} or {@code false}. */
  enum LiteralKind {
    NULL,
    BOOLEAN,
    INTEGER,
    DECIMAL,
    STRING,
    BIT_STRING
  }

  /** {@code $n}, counted from 1. */
  record Parameter(int number) implements Expression {}

  record ColumnName(List<String> name) implements Expression {}

  /** {@code *} or {@code t.*}. */
  record Star(List<String> qualifier) implements Expression {}

  /** {@code (value).field}; the field is null for {@code (value).*}. */
  record Field(Expression value, @Nullable String field) implements Expression {}

  /** {@code value[i][j:k]}. */
  record Subscript(Expression value, List<Index> indexes) implements Expression {}

  /** A subscript, which is {@code upper} alone, or a slice. */
  record Index(boolean slice, @Nullable Expression lower, @Nullable Expression upper) {}

  /** An infix operator, or a prefix one if there is no left side. */
  record Operator(List<String> name, @Nullable Expression left, Expression right)
      implements Expression {
    public static Operator of(String name, @Nullable Expression left, Expression right) {
      return new Operator(List.of(name), left, right);
    }
  }

  record And(List<Expression> terms) implements Expression {}

  record Or(List<Expression> terms) implements Expression {}

  record Not(Expression value) implements Expression {}

  /** {@code value IS [NOT] NULL}, TRUE, FALSE or UNKNOWN. */
  record Is(Expression value, Test test, boolean negated) implements Expression {}

  /** What IS tests for. */
  enum Test {
    NULL,
    TRUE,
    FALSE,
    UNKNOWN
  }

  record IsDistinct(Expression left, Expression right, boolean negated) implements Expression {}

  record Between(
      Expression value, Expression low, Expression high, boolean symmetric, boolean negated)
      implements Expression {}

  record InList(Expression value, List<Expression> list, boolean negated) implements Expression {}

  /** {@code left op ANY (array)} or ALL. */
  record CompareArray(List<String> operator, boolean all, Expression left, Expression array)
      implements Expression {}

  /** {@code left op ANY (query)} or ALL. IN is {@code = ANY}, and NOT IN its negation. */
  record CompareQuery(List<String> operator, boolean all, Expression left, Query query)
      implements Expression {}

  record Exists(Query query) implements Expression {}

  record ScalarQuery(Query query) implements Expression {}

  /** {@code ARRAY(query)}. */
  record ArrayQuery(Query query) implements Expression {}

  /** {@code ARRAY[...]}. */
  record ArrayOf(List<Expression> elements) implements Expression {}

  /** {@code ROW(a, b)}, or {@code (a, b)} when it is not explicit. */
  record Row(List<Expression> fields, boolean explicit) implements Expression {}

  /** CAST, {@code ::}, or a type's name before a string. */
  record Cast(Expression value, TypeName type) implements Expression {}

  record Collate(Expression value, List<String> collation) implements Expression {}

  record Case(@Nullable Expression operand, List<When> whens, @Nullable Expression otherwise)
      implements Expression {}

  /** An arm of CASE. */
  record When(Expression condition, Expression result) {}

  /** Syntax that looks like a call but names no function. */
  record Special(SpecialKind kind, List<Expression> arguments) implements Expression {}

  /** The keywords of {@link Special}. */
  enum SpecialKind {
    COALESCE,
    GREATEST,
    LEAST,
    NULLIF,
    GROUPING
  }

  /** {@code current_date}, {@code localtime(3)}, {@code current_user} and their kin. */
  record SessionValue(String keyword, @Nullable Integer precision) implements Expression {}

  /** An argument written {@code name => value}. */
  record NamedArgument(String name, Expression value) implements Expression {}

  /**
   * A call of a function, an aggregate or a window function. {@code count(*)} has no arguments.
   *
   * @param variadic whether the last argument is marked VARIADIC
   */
  record Call(
      List<String> name,
      List<Expression> arguments,
      boolean variadic,
      Aggregation aggregation,
      @Nullable Window over)
      implements Expression {
    /** A plain call of a function of {@code pg_catalog}. */
    public static Call builtIn(String name, List<Expression> arguments) {
      return new Call(List.of("pg_catalog", name), arguments, false, Aggregation.NONE, null);
    }
  }

  /** The clauses of a call that only aggregates take. */
  record Aggregation(
      boolean distinct, List<SortItem> orderBy, boolean withinGroup, @Nullable Expression filter) {
    public static final Aggregation NONE = new Aggregation(false, List.of(), false, null);
  }
}
