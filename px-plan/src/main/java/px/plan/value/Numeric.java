package px.plan.value;

import java.math.BigDecimal;

/**
 * Any {@code numeric} value. A finite one carries its display scale, which is never negative.
 *
 * @param value zero unless the form is FINITE
 */
public record Numeric(Form form, BigDecimal value) implements Comparable<Numeric> {
  public static final Numeric NAN = new Numeric(Form.NAN, BigDecimal.ZERO);
  public static final Numeric INFINITY = new Numeric(Form.INFINITY, BigDecimal.ZERO);
  public static final Numeric MINUS_INFINITY = new Numeric(Form.MINUS_INFINITY, BigDecimal.ZERO);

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

  public boolean isFinite() {
    return form == Form.FINITE;
  }

  public Numeric add(Numeric other) {
    if (isFinite()) {
      return other.isFinite() ? of(value.add(other.value)) : other;
    }
    return other.isFinite() || other.form == form ? this : NAN;
  }

  @Override
  public int compareTo(Numeric other) {
    return form == other.form ? value.compareTo(other.value) : form.compareTo(other.form);
  }
}
