package px.catalog;

import java.util.List;
import px.catalog.connect.Sql;

/**
 * A row of pg_type. An OID of 0 means none, here and in the other records.
 *
 * @param category {@code typcategory}, such as 'N' for numbers and 'S' for strings
 * @param element the element type of a true array; 0 for {@code name} and {@code point}
 * @param base a domain's immediate base type
 * @param constrained whether this domain itself has NOT NULL or a CHECK
 * @param relation the relation that describes a composite type
 * @param subtype a range's element type, or a multirange's range type
 * @param enumLabels in sort order
 * @param btreeFamily the operator family of the default btree class, as PostgreSQL finds it
 *     (through domains, binary coercion and polymorphism)
 */
public record PgType(
    int oid,
    String schema,
    String name,
    Kind kind,
    char category,
    boolean preferred,
    int element,
    int array,
    int base,
    int baseTypmod,
    boolean constrained,
    int relation,
    int subtype,
    int collation,
    List<String> enumLabels,
    int btreeFamily,
    int lessOperator,
    int greaterOperator) {

  /** {@code typtype}. */
  public enum Kind {
    BASE,
    COMPOSITE,
    DOMAIN,
    ENUM,
    PSEUDO,
    RANGE,
    MULTIRANGE
  }

  public boolean isArray() {
    return element != 0;
  }

  /** The quoted, qualified name, which implies no type modifier. */
  public String sqlName() {
    return Sql.qualified(schema, name);
  }
}
