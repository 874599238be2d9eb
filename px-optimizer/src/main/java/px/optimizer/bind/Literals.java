package px.optimizer.bind;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.catalog.connect.Sql;
import px.parser.tree.Expression;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Type;

/**
 * Gives literals their values. Text that is already as PostgreSQL would print it becomes a constant
 * at once; all else becomes SQL for the client's backend to read, under the client's settings.
 */
final class Literals {
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,17}");
  private static final Pattern DECIMAL = Pattern.compile("-?[0-9]{1,200}(\\.[0-9]{0,200})?");
  private static final Pattern SMALL_INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,5}");
  private static final Pattern ISO_DATE = Pattern.compile("[1-9][0-9]{3}-[01][0-9]-[0-3][0-9]");

  private Literals() {}

  static Expr of(Expression.Literal literal, Types types) {
    String text = literal.text();
    return switch (literal.kind()) {
      case NULL -> Exprs.nullOf(Types.UNKNOWN);
      case STRING -> new Expr.Const(Types.UNKNOWN, text);
      case BOOLEAN -> text.equals("true") ? Exprs.TRUE : Exprs.FALSE;
      case INTEGER -> integer(text);
      case DECIMAL -> read(text, Type.NUMERIC);
      case BIT_STRING -> read(text, types.of(Oids.BIT));
    };
  }

  static Expr.Const int4(int value) {
    return new Expr.Const(Type.INT4, Integer.toString(value));
  }

  /** The value that the type's input function gives the text. */
  static Expr read(@Nullable String text, Type type) {
    if (text == null) {
      return Exprs.nullOf(type);
    }
    String printed = printed(text, type);
    return printed != null
        ? new Expr.Const(type, printed)
        : sql(Sql.literal(text) + "::" + type.sqlName(), type);
  }

  /** The fields of an interval decide what its text means: {@code interval '3' month}. */
  static Expr readInterval(String text, Type type) {
    return sql(
        "pg_catalog.interval_in(%s, 0, %d)".formatted(Sql.literal(text), type.typmod()), type);
  }

  /** A constant that only the client's backend can compute. */
  static Expr sql(String text, Type type) {
    return new Expr.Sql(List.of(text), List.of(), type);
  }

  /** The constant as another type of number, if that needs no arithmetic. */
  static Optional<Expr> convertNumber(Expr value, Type target) {
    Kind to = target.kind();
    if (value instanceof Expr.Const(Type type, String text)
        && text != null
        && type.kind().isInteger()
        && (to.isInteger() || to.isFloat() || to == Kind.NUMERIC)) {
      return Optional.ofNullable(printed(text, target)).map(same -> new Expr.Const(target, same));
    }
    return Optional.empty();
  }

  private static Expr integer(String text) {
    if (!DECIMAL.matcher(text).matches()) {
      return read(text, Type.NUMERIC);
    }
    BigInteger value = new BigInteger(text);
    Type type = value.bitLength() < 32 ? Type.INT4 : Type.INT8;
    return new Expr.Const(value.bitLength() < 64 ? type : Type.NUMERIC, value.toString());
  }

  private static @Nullable String printed(String text, Type type) {
    boolean same =
        switch (type.kind()) {
          case TEXT, BPCHAR -> type.oid() != Oids.NAME;
          case INT2 -> fits(text, Short.SIZE);
          case INT4 -> fits(text, Integer.SIZE);
          case INT8 -> fits(text, Long.SIZE);
          case FLOAT4, FLOAT8 -> SMALL_INTEGER.matcher(text).matches();
          case ENUM -> type.labels().contains(text);
          // The primary has checked that the day exists.
          case DATE -> ISO_DATE.matcher(text).matches();
          default -> false;
        };
    if (type.kind() == Kind.NUMERIC && DECIMAL.matcher(text).matches()) {
      return new BigDecimal(text).toPlainString();
    }
    return same ? text : null;
  }

  private static boolean fits(String text, int bits) {
    return INTEGER.matcher(text).matches() && new BigInteger(text).bitLength() < bits;
  }
}
