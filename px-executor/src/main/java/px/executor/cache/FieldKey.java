package px.executor.cache;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.SessionSettings;
import px.plan.Type;

/** All that a cached column's values depend on, beside the blocks that they came from. */
public final class FieldKey {
  /** Built-in types and arrays of them that print the same under any settings. */
  private static final Set<Integer> FIXED_TEXT =
      Set.of(
          18, 26, 114, 199, 650, 774, 829, 869, 1000, 1005, 1007, 1009, 1014, 1015, 1016, 1231,
          1560, 1562, 2951, 3614, 3802, 3807, 3904, 3906, 3926);

  private static final Interner<FieldKey> INTERNED = Interners.newWeakInterner();

  /** Stands in for the columns of a scan that only counts rows. */
  public static final FieldKey ROWS = new FieldKey("true", true, Type.BOOL, Map.of());

  private final String source;
  private final boolean computed;
  private final Type type;
  private final Map<String, String> settings;
  private final int hash;

  private FieldKey(String source, boolean computed, Type type, Map<String, String> settings) {
    this.source = source;
    this.computed = computed;
    this.type = type;
    this.settings = settings;
    this.hash = Objects.hash(source, computed, type.oid(), settings);
  }

  public static FieldKey of(Plan.Field field, SessionSettings settings) {
    Type type = field.column().type().withTypmod(-1).withCollation(null);
    boolean varies =
        field.computed() || (type.kind() == Kind.OPAQUE && !FIXED_TEXT.contains(type.oid()));
    return INTERNED.intern(
        new FieldKey(
            field.source(), field.computed(), type, varies ? settings.values() : Map.of()));
  }

  /** The fields that stand for a scan of these in the cache's accounts. */
  public static List<FieldKey> orRows(List<FieldKey> fields) {
    return fields.isEmpty() ? List.of(ROWS) : fields;
  }

  /** As in {@link Plan.Field}. */
  public String source() {
    return source;
  }

  public boolean isComputed() {
    return computed;
  }

  public Type type() {
    return type;
  }

  /** Whether it must be read under the client's settings. */
  public boolean needsSettings() {
    return !settings.isEmpty();
  }

  /** Whether reading it can raise an error for some rows. */
  public boolean mayFail() {
    return computed && needsSettings();
  }

  /** Whether any query may read it for the cache's sake: it cannot fail, and has one value. */
  public boolean isPlain() {
    return settings.isEmpty();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof FieldKey key
            && hash == key.hash
            && computed == key.computed
            && source.equals(key.source)
            && type.equals(key.type)
            && settings.equals(key.settings));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return source;
  }
}
