package px.catalog.connect;

import static java.util.stream.Collectors.joining;

import java.util.Collection;

/** Writes names and values into SQL so that they stay names and values. */
public final class Sql {
  private Sql() {}

  /** Always quoted, so that no keyword list is needed. */
  public static String identifier(String name) {
    return '"' + withoutNul(name).replace("\"", "\"\"") + '"';
  }

  public static String qualified(String schema, String name) {
    return identifier(schema) + "." + identifier(name);
  }

  /** Means the same under either value of {@code standard_conforming_strings}. */
  public static String literal(String text) {
    String quoted = "'" + withoutNul(text).replace("'", "''") + "'";
    return text.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted;
  }

  /** OIDs are unsigned, and px keeps them in ints. */
  public static String oid(int oid) {
    return Integer.toUnsignedString(oid);
  }

  /** The text of an {@code oid[]}. */
  public static String oidArray(Collection<Integer> oids) {
    return oids.stream().map(Sql::oid).collect(joining(",", "{", "}"));
  }

  /**
   * A condition that is true, and folded away, while a qualified name still means the relation, and
   * that otherwise raises an error. A lock does not stop a schema from being renamed.
   */
  public static String assertRelation(String qualifiedName, int oid) {
    return assertion(means(qualifiedName, "regclass", oid));
  }

  /** A condition: the name, read as a {@code regclass} or the like, is that of this object. */
  public static String means(String qualifiedName, String aliasType, int oid) {
    return "%s::pg_catalog.%s::pg_catalog.oid = '%s'"
        .formatted(literal(qualifiedName), aliasType, oid(oid));
  }

  /** True if the condition is, and otherwise an error that no value of a query could cause. */
  public static String assertion(String condition) {
    return "CASE WHEN %s THEN true ELSE pg_catalog.current_setting('px_name_changed') IS NULL END"
        .formatted(condition);
  }

  private static String withoutNul(String text) {
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("SQL text cannot hold a zero byte");
    }
    return text;
  }
}
