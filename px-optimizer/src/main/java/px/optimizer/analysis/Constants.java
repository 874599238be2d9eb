package px.optimizer.analysis;

import com.google.common.base.CharMatcher;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import px.catalog.Unsupported;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.Literals;
import px.plan.value.Numeric;

/** Compares constants while planning. */
public final class Constants {
  private Constants() {}

  /** Whether the kind's values lie on a line of numbers. */
  public static boolean hasPosition(Kind kind) {
    return !kind.isBytes();
  }

  /** Roughly where a value lies on that line, for estimates; NaN if that cannot be told. */
  public static double position(Type type, String text) {
    try {
      return switch (type.kind()) {
        case INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC -> Double.parseDouble(text);
        case BOOL, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, ENUM -> (double) Literals.word(type, text);
        case TEXT, BPCHAR, INTERVAL, UUID, BYTEA, OPAQUE -> Double.NaN;
      };
    } catch (Unsupported | NumberFormatException _) {
      return Double.NaN;
    }
  }

  /** The exact outcome of a comparison, if it can be told without PostgreSQL. Neither is NULL. */
  public static Optional<Boolean> test(Comparison operator, Expr.Const left, Expr.Const right) {
    if (!left.type().kind().sameFamily(right.type().kind())
        || !left.type().equatesNatively()
        || (operator.needsOrder() && !left.type().ordersNatively())) {
      return Optional.empty();
    }
    return compare(left, right).map(operator::holds);
  }

  private static Optional<Integer> compare(Expr.Const left, Expr.Const right) {
    String first = Objects.requireNonNull(left.text());
    String second = Objects.requireNonNull(right.text());
    Kind kind = left.type().kind();
    return switch (kind) {
      case BOOL, INT2, INT4, INT8, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, ENUM ->
          Optional.of(
              Long.compare(Literals.word(left.type(), first), Literals.word(right.type(), second)));
      case NUMERIC -> Optional.of(Numeric.parse(first).compareTo(Numeric.parse(second)));
      case TEXT, UUID, BYTEA -> Optional.of(compareBytes(kind, first, second));
      case BPCHAR -> {
        CharMatcher padding = CharMatcher.is(' ');
        yield Optional.of(
            compareBytes(kind, padding.trimTrailingFrom(first), padding.trimTrailingFrom(second)));
      }
      case FLOAT4, FLOAT8, INTERVAL, OPAQUE -> Optional.empty();
    };
  }

  private static int compareBytes(Kind kind, String first, String second) {
    return Arrays.compareUnsigned(Literals.bytes(kind, first), Literals.bytes(kind, second));
  }
}
