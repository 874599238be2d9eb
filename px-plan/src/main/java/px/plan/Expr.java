package px.plan;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A typed scalar expression in which every cast is explicit. */
public sealed interface Expr
    permits Column,
        Expr.Const,
        Expr.Call,
        Expr.Compare,
        Expr.InList,
        Expr.And,
        Expr.Or,
        Expr.Not,
        Expr.IsNull,
        Expr.Case,
        Expr.Coalesce,
        Expr.Extreme,
        Expr.Relabel,
        Expr.Convert,
        Expr.Variance,
        Expr.Raise,
        Expr.Sql,
        Expr.Subquery {
  Type type();

  /**
   * A constant.
   *
   * @param text as PostgreSQL prints it with ISO dates, {@code postgres} intervals, shortest exact
   *     floats and hex bytes; for an opaque type, under the session's settings; null for NULL
   */
  record Const(Type type, @Nullable String text) implements Expr {}

  /**
   * A function, operator or cast.
   *
   * @param collation the one it works under, if its arguments have any
   */
  record Call(Routine routine, List<Expr> arguments, Type type, @Nullable Collation collation)
      implements Expr {}

  /**
   * A comparison by the default btree operators. The sides are of one {@link Kind#sameFamily
   * family} and carry the collation to use, but that a date may face a timestamp.
   */
  record Compare(Comparison operator, Expr left, Expr right) implements Expr {
    @Override
    public Type type() {
      return Type.BOOL;
    }
  }

  /** {@code value = ANY (constants)}, each pair as in {@link Compare}. Constants may be NULL. */
  record InList(Expr value, List<Const> constants) implements Expr {
    @Override
    public Type type() {
      return Type.BOOL;
    }
  }

  /** Terms are evaluated in order, each only for the rows that are still undecided. */
  record And(List<Expr> terms) implements Expr {
    @Override
    public Type type() {
      return Type.BOOL;
    }
  }

  record Or(List<Expr> terms) implements Expr {
    @Override
    public Type type() {
      return Type.BOOL;
    }
  }

  record Not(Expr operand) implements Expr {
    @Override
    public Type type() {
      return Type.BOOL;
    }
  }

  /** Of a value that is not a row. */
  record IsNull(Expr operand) implements Expr {
    @Override
    public Type type() {
      return Type.BOOL;
    }
  }

  record When(Expr condition, Expr result) {}

  /** A branch is evaluated only for the rows that take it. */
  record Case(List<When> whens, Expr otherwise, Type type) implements Expr {}

  record Coalesce(List<Expr> operands, Type type) implements Expr {}

  /** GREATEST or LEAST. */
  record Extreme(boolean greatest, List<Expr> operands, Type type) implements Expr {}

  /** The same value under another type or collation: a binary coercion, or COLLATE. */
  record Relabel(Expr operand, Type type) implements Expr {}

  /** A cast by way of the text form. */
  record Convert(Expr operand, Type type) implements Expr {}

  /** PostgreSQL's {@code numeric} variance, or its root, from a bigint count and two sums. */
  record Variance(Expr count, Expr sum, Expr sumOfSquares, boolean sample, boolean root)
      implements Expr {
    @Override
    public Type type() {
      return Type.NUMERIC;
    }
  }

  /** Fails the query if any row evaluates it. */
  record Raise(String sqlState, String message, Type type) implements Expr {}

  /**
   * An expression that PostgreSQL evaluates: {@code fragments[0] arguments[0] fragments[1] ...}.
   * The binder uses it for syntax that has no node, the optimizer for what the engine lacks.
   * Whoever writes it out gives each argument its type and collation, in parentheses.
   */
  record Sql(List<String> fragments, List<Expr> arguments, Type type) implements Expr {
    /** Its text, given that of each argument. */
    public String filled(Function<Expr, String> argumentText) {
      StringBuilder text = new StringBuilder(fragments.getFirst());
      for (int i = 0; i < arguments.size(); i++) {
        text.append(argumentText.apply(arguments.get(i))).append(fragments.get(i + 1));
      }
      return text.toString();
    }
  }

  /**
   * A subquery; the optimizer leaves none. It is correlated if its plan uses columns that it does
   * not define.
   *
   * @param operand for SCALAR, the plan's column; for ANY, the test of one of the plan's rows
   *     against the outer row; for EXISTS, true. {@code x op ALL} is {@code NOT ANY (NOT op)}.
   */
  record Subquery(Form form, Plan plan, Expr operand, Type type) implements Expr {
    public enum Form {
      SCALAR,
      EXISTS,
      ANY
    }
  }
}
