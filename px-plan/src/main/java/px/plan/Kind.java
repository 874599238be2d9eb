package px.plan;

/** How the engine holds and compares a type's values. */
public enum Kind {
  BOOL,
  INT2,
  INT4,
  INT8,
  FLOAT4,
  FLOAT8,
  NUMERIC,
  /** {@code text}, {@code varchar} and {@code name}, as UTF-8. */
  TEXT,
  /** {@code char(n)}: held with its padding, compared without. */
  BPCHAR,
  /** Days since 2000-01-01; the infinities are the extremes of {@code int}. */
  DATE,
  /** Microseconds since midnight. */
  TIME,
  /** Microseconds since 2000-01-01; the infinities are the extremes of {@code long}. */
  TIMESTAMP,
  TIMESTAMPTZ,
  /** PostgreSQL's 16-byte binary form: microseconds, days, months. */
  INTERVAL,
  /** 16 bytes. */
  UUID,
  BYTEA,
  /** The label's position in {@link Type#labels}. */
  ENUM,
  /** Any other type, as PostgreSQL prints it under the query's {@link SessionSettings}. */
  OPAQUE;

  public boolean isInteger() {
    return this == INT2 || this == INT4 || this == INT8;
  }

  public boolean isFloat() {
    return this == FLOAT4 || this == FLOAT8;
  }

  public boolean isText() {
    return this == TEXT || this == BPCHAR;
  }

  /** Whether values are byte strings rather than 64-bit words. */
  public boolean isBytes() {
    return isText() || this == INTERVAL || this == UUID || this == BYTEA || this == OPAQUE;
  }

  /** Whether its words are equal, and ordered, exactly as its values are. */
  public boolean isPlainWord() {
    return !isBytes() && !isFloat() && this != NUMERIC;
  }

  /** Whether equal values of the two kinds hash alike, so that they can be a join's key. */
  public boolean sameFamily(Kind other) {
    return this == other || (isInteger() && other.isInteger()) || (isFloat() && other.isFloat());
  }
}
