package px.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The type of a column or an expression. A domain appears as its base type.
 *
 * @param sqlName qualified and quoted, ready to follow {@code ::}, and free of any modifier, even
 *     an implied one ({@code pg_catalog.bpchar}, not {@code character})
 * @param typmod as in the catalog; -1 for none
 * @param collation of a collatable type, unless its inputs' collations conflict
 * @param labels of an enum, in their sort order
 */
public record Type(
    int oid,
    Kind kind,
    String sqlName,
    int typmod,
    @Nullable Collation collation,
    List<String> labels) {
  public static final Type BOOL = builtIn(16, Kind.BOOL, "bool");
  public static final Type BYTEA = builtIn(17, Kind.BYTEA, "bytea");
  public static final Type INT8 = builtIn(20, Kind.INT8, "int8");
  public static final Type INT2 = builtIn(21, Kind.INT2, "int2");
  public static final Type INT4 = builtIn(23, Kind.INT4, "int4");
  public static final Type TEXT = builtIn(25, Kind.TEXT, "text").withCollation(Collation.C);
  public static final Type FLOAT4 = builtIn(700, Kind.FLOAT4, "float4");
  public static final Type FLOAT8 = builtIn(701, Kind.FLOAT8, "float8");
  public static final Type DATE = builtIn(1082, Kind.DATE, "date");
  public static final Type TIME = builtIn(1083, Kind.TIME, "time");
  public static final Type TIMESTAMP = builtIn(1114, Kind.TIMESTAMP, "timestamp");
  public static final Type TIMESTAMPTZ = builtIn(1184, Kind.TIMESTAMPTZ, "timestamptz");
  public static final Type INTERVAL = builtIn(1186, Kind.INTERVAL, "interval");
  public static final Type NUMERIC = builtIn(1700, Kind.NUMERIC, "numeric");

  private static Type builtIn(int oid, Kind kind, String name) {
    return new Type(oid, kind, "pg_catalog." + name, -1, null, List.of());
  }

  /** The kind of a base type that is not an enum. */
  public static Kind kindOf(int oid) {
    return switch (oid) {
      case 16 -> Kind.BOOL;
      case 17 -> Kind.BYTEA;
      case 20 -> Kind.INT8;
      case 21 -> Kind.INT2;
      case 23 -> Kind.INT4;
      case 19, 25, 1043 -> Kind.TEXT;
      case 700 -> Kind.FLOAT4;
      case 701 -> Kind.FLOAT8;
      case 1042 -> Kind.BPCHAR;
      case 1082 -> Kind.DATE;
      case 1083 -> Kind.TIME;
      case 1114 -> Kind.TIMESTAMP;
      case 1184 -> Kind.TIMESTAMPTZ;
      case 1186 -> Kind.INTERVAL;
      case 1700 -> Kind.NUMERIC;
      case 2950 -> Kind.UUID;
      default -> Kind.OPAQUE;
    };
  }

  public Type withTypmod(int modifier) {
    return new Type(oid, kind, sqlName, modifier, collation, labels);
  }

  public Type withCollation(@Nullable Collation other) {
    return new Type(oid, kind, sqlName, typmod, other, labels);
  }

  /** Whether the engine can hash values and tell equal ones without asking PostgreSQL. */
  public boolean equatesNatively() {
    return kind != Kind.OPAQUE && (collation == null || collation.deterministic());
  }

  /** Whether equal values are the same in every way, which 1.0 and 1.00 are not. */
  public boolean hasOneForm() {
    return switch (kind) {
      case BOOL, INT2, INT4, INT8, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, UUID, BYTEA, ENUM -> true;
      case TEXT -> equatesNatively();
      case NUMERIC, BPCHAR -> typmod >= 0 && equatesNatively();
      case FLOAT4, FLOAT8, INTERVAL, OPAQUE -> false;
    };
  }

  /** Whether the engine can order values without asking PostgreSQL. */
  public boolean ordersNatively() {
    return kind != Kind.OPAQUE && (!kind.isText() || (collation != null && collation.bytewise()));
  }
}
