package px.catalog;

import px.catalog.connect.Sql;

/**
 * A row of pg_collation. The row for {@link #DEFAULT} describes the database's collation.
 *
 * @param deterministic equal strings are equal bytes
 * @param bytewise strings sort as their UTF-8 bytes do
 * @param asciiCase only ASCII letters have case
 */
public record PgCollation(
    int oid,
    String schema,
    String name,
    boolean deterministic,
    boolean bytewise,
    boolean asciiCase) {
  public static final int DEFAULT = 100;
  public static final int C = 950;

  public String sqlName() {
    return Sql.qualified(schema, name);
  }
}
