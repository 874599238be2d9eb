package px.plan.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;

/**
 * Any {@code numeric} value, with PostgreSQL's arithmetic. A finite one carries its display scale,
 * which is never negative.
 *
 * @param value zero unless the form is FINITE
 */
public record Numeric(Form form, BigDecimal value) implements Comparable<Numeric> {
  public static final Numeric NAN = new Numeric(Form.NAN, BigDecimal.ZERO);
  public static final Numeric INFINITY = new Numeric(Form.INFINITY, BigDecimal.ZERO);
  public static final Numeric MINUS_INFINITY = new Numeric(Form.MINUS_INFINITY, BigDecimal.ZERO);
  public static final Numeric ZERO = new Numeric(Form.FINITE, BigDecimal.ZERO);

  static final int MAX_SCALE = 16383;
  private static final int MAX_WHOLE_DIGITS = 131072;

  /** In sort order. */
  public enum Form {
    MINUS_INFINITY,
    FINITE,
    INFINITY,
    NAN
  }

  public static Numeric of(BigDecimal value) {
    return new Numeric(Form.FINITE, value.scale() < 0 ? value.setScale(0) : value);
  }

  public static Numeric of(long unscaled, int scale) {
    return of(BigDecimal.valueOf(unscaled, scale));
  }

  /** Reads what PostgreSQL prints. */
  public static Numeric parse(String text) {
    return switch (text) {
      case "NaN" -> NAN;
      case "Infinity" -> INFINITY;
      case "-Infinity" -> MINUS_INFINITY;
      default -> of(new BigDecimal(text));
    };
  }

  /** The cast from a float, which keeps 15 digits of a {@code float8} and 6 of a {@code real}. */
  public static Numeric ofFloat(double value, int digits) {
    if (!Double.isFinite(value)) {
      return Double.isNaN(value) ? NAN : infinity((int) Math.signum(value));
    }
    MathContext context = new MathContext(digits, RoundingMode.HALF_EVEN);
    // The shortest form rounds as the exact value does, unless it is itself a tie or subnormal.
    BigDecimal shortest = BigDecimal.valueOf(value).stripTrailingZeros();
    boolean isTie =
        shortest.precision() == digits + 1
            && Math.abs(shortest.unscaledValue().longValue() % 10) == 5;
    BigDecimal source =
        isTie || Math.abs(value) < Double.MIN_NORMAL ? new BigDecimal(value) : shortest;
    return of(source.round(context).stripTrailingZeros());
  }

  private static Numeric infinity(int sign) {
    return sign == 0 ? NAN : sign > 0 ? INFINITY : MINUS_INFINITY;
  }

  private static Numeric checked(BigDecimal value) {
    if (value.precision() - value.scale() > MAX_WHOLE_DIGITS) {
      throw Errors.outOfRange("value overflows numeric format");
    }
    return of(value);
  }

  public boolean isFinite() {
    return form == Form.FINITE;
  }

  public boolean isNaN() {
    return form == Form.NAN;
  }

  /** Zero for NaN. */
  public int signum() {
    return switch (form) {
      case MINUS_INFINITY -> -1;
      case INFINITY -> 1;
      case FINITE, NAN -> value.signum();
    };
  }

  public Numeric negate() {
    return isFinite() ? of(value.negate()) : infinity(-signum());
  }

  public Numeric abs() {
    return signum() < 0 ? negate() : this;
  }

  public Numeric add(Numeric other) {
    if (isFinite()) {
      return other.isFinite() ? of(value.add(other.value)) : other;
    }
    return other.isFinite() || other.form == form ? this : NAN;
  }

  public Numeric subtract(Numeric other) {
    return add(other.negate());
  }

  /**
   * Itself, unless it has more digits than PostgreSQL can hold. Sums are not checked as they grow.
   */
  public Numeric withinLimits() {
    return isFinite() ? checked(value) : this;
  }

  public Numeric multiply(Numeric other) {
    if (!isFinite() || !other.isFinite()) {
      return infinity(signum() * other.signum());
    }
    BigDecimal product = value.multiply(other.value);
    return checked(product.setScale(Math.min(product.scale(), MAX_SCALE), RoundingMode.HALF_UP));
  }

  public Numeric divide(Numeric other) {
    Numeric special = specialQuotient(other);
    if (special != null) {
      return special;
    }
    int operandScale = Math.max(value.scale(), other.value.scale());
    int scale = Digits.quotientScale(lead(), other.lead(), operandScale);
    return checked(value.divide(other.value, scale, RoundingMode.HALF_UP));
  }

  /** {@code div}: the quotient without its fraction. */
  public Numeric divideTruncating(Numeric other) {
    Numeric special = specialQuotient(other);
    return special != null ? special : checked(value.divide(other.value, 0, RoundingMode.DOWN));
  }

  private @Nullable Numeric specialQuotient(Numeric divisor) {
    if (isNaN() || divisor.isNaN()) {
      return NAN;
    }
    if (divisor.signum() == 0) {
      throw Errors.divisionByZero();
    }
    if (isFinite()) {
      return divisor.isFinite() ? null : ZERO;
    }
    return divisor.isFinite() ? infinity(signum() * divisor.signum()) : NAN;
  }

  public Numeric remainder(Numeric other) {
    if (specialQuotient(other) != null) {
      return isFinite() && !other.isNaN() ? this : NAN;
    }
    return of(
        value.subtract(value.divide(other.value, 0, RoundingMode.DOWN).multiply(other.value)));
  }

  /** The weight of the first group of four digits, shifted by 16 bits, and that group. */
  private long lead() {
    if (value.signum() == 0) {
      return 0;
    }
    int weight = Math.floorDiv(value.precision() - value.scale() - 1, 4);
    return (long) weight << 16 | value.abs().scaleByPowerOfTen(-4 * weight).intValue();
  }

  /** To a number of decimal places, which may be negative. */
  public Numeric round(int places, RoundingMode mode) {
    return isFinite() ? checked(value.setScale(places, mode)) : this;
  }

  public Numeric sqrt() {
    if (signum() < 0) {
      throw Errors.negativeRoot();
    }
    if (!isFinite()) {
      return this;
    }
    int wholeDigits = (int) (lead() >> 16) * 2 + 1;
    return sqrt(Math.min(Math.max(16 - wholeDigits, value.scale()), 1000));
  }

  private Numeric sqrt(int scale) {
    BigInteger root = value.movePointRight(2 * scale + 2).toBigInteger().sqrt();
    return of(new BigDecimal(root, scale + 1).setScale(scale, RoundingMode.HALF_UP));
  }

  /**
   * The variance, or its root; null where there are too few values. {@link #multiply} made the
   * squares.
   */
  public static @Nullable Numeric variance(
      long count, Numeric sum, Numeric sumOfSquares, boolean sample, boolean root) {
    if (count <= (sample ? 1 : 0)) {
      return null;
    }
    if (!sum.isFinite() || !sumOfSquares.isFinite()) {
      return NAN;
    }
    if (2 * sum.value.scale() > MAX_SCALE) {
      // PostgreSQL's aggregate keeps digits that its multiplication rounds away.
      throw new Unsupported("a variance is of values with too many decimal places");
    }
    BigDecimal n = BigDecimal.valueOf(count);
    BigDecimal spread = n.multiply(sumOfSquares.value).subtract(sum.value.multiply(sum.value));
    if (spread.signum() <= 0) {
      return ZERO;
    }
    Numeric variance = of(spread).divide(of(n.multiply(sample ? n.subtract(BigDecimal.ONE) : n)));
    return root ? variance.sqrt(variance.value.scale()) : variance;
  }

  public static int precisionOf(int typmod) {
    return (typmod - 4) >> 16 & 0xffff;
  }

  /** The declared scale, which may be negative. */
  public static int scaleOf(int typmod) {
    return (((typmod - 4) & 0x7ff) ^ 1024) - 1024;
  }

  /** The cast to {@code numeric(p, s)}. */
  public Numeric fit(int typmod) {
    if (typmod < 4 || isNaN()) {
      return this;
    }
    int precision = precisionOf(typmod);
    int scale = scaleOf(typmod);
    BigDecimal rounded = value.setScale(scale, RoundingMode.HALF_UP);
    if (isFinite() && rounded.precision() <= precision) {
      return of(rounded);
    }
    String limit = precision == scale ? "1" : "10^" + (precision - scale);
    String rule =
        isFinite()
            ? "must round to an absolute value less than " + limit
            : "cannot hold an infinite value";
    throw Errors.outOfRange("numeric field overflow")
        .withDetail("A field with precision " + precision + ", scale " + scale + " " + rule + ".");
  }

  /** The cast to the named integer type, before that type's own range is checked. */
  public long toLong(String typeName) {
    if (!isFinite()) {
      throw new SqlError(
          SqlState.FEATURE_NOT_SUPPORTED,
          "cannot convert " + (isNaN() ? "NaN" : "infinity") + " to " + typeName);
    }
    BigInteger whole = value.setScale(0, RoundingMode.HALF_UP).unscaledValue();
    if (whole.bitLength() > 63) {
      throw Errors.outOfRange(typeName + " out of range");
    }
    return whole.longValue();
  }

  public double toDouble() {
    return isFinite()
        ? inRange(value.doubleValue(), "double precision")
        : signum() * Double.POSITIVE_INFINITY;
  }

  public double toReal() {
    return isFinite() ? inRange(value.floatValue(), "real") : toDouble();
  }

  private double inRange(double converted, String typeName) {
    if (Double.isInfinite(converted) || (converted == 0 && value.signum() != 0)) {
      throw Errors.outOfRange("\"" + this + "\" is out of range for type " + typeName);
    }
    return converted;
  }

  @Override
  public int compareTo(Numeric other) {
    return form == other.form ? value.compareTo(other.value) : form.compareTo(other.form);
  }

  /** As PostgreSQL prints it. */
  @Override
  public String toString() {
    return switch (form) {
      case MINUS_INFINITY -> "-Infinity";
      case FINITE -> value.toPlainString();
      case INFINITY -> "Infinity";
      case NAN -> "NaN";
    };
  }
}
