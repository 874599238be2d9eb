package px.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import px.catalog.connect.Sql;

/**
 * What the names of users' types and collations meant when a statement was bound. Generated SQL can
 * refer to them only by name, no lock keeps a name from passing to another object, and a replica
 * may be ahead of the binding or behind it.
 */
public record UserNames(List<Meaning> meanings) {
  /**
   * One name.
   *
   * @param condition SQL that is true while it means the same
   */
  public record Meaning(String sqlName, Sort sort, String condition) {}

  /** What a name is of. */
  public enum Sort {
    COLLATION,
    ENUM,
    /** Its values may hold those of enums. */
    OTHER_TYPE
  }

  static UserNames of(Stream<?> definitions) {
    return new UserNames(
        definitions
            .<Meaning>mapMulti((definition, found) -> {
              if (definition instanceof PgType type && !Catalog.isBuiltIn(type.oid())) {
                found.accept(meaning(type));
              } else if (definition instanceof PgCollation collation
                  && !Catalog.isBuiltIn(collation.oid())) {
                String name = collation.sqlName();
                found.accept(
                    new Meaning(
                        name, Sort.COLLATION, Sql.means(name, "regcollation", collation.oid())));
              }
            })
            .sorted(Comparator.comparing(Meaning::condition))
            .toList());
  }

  private static Meaning meaning(PgType type) {
    String name = type.sqlName();
    String sameType = Sql.means(name, "regtype", type.oid());
    if (type.kind() != PgType.Kind.ENUM) {
      return new Meaning(name, Sort.OTHER_TYPE, sameType);
    }
    // Through the array's text, as the owner may have defined a cast from the enum to text.
    String sameLabels =
        "pg_catalog.concat(pg_catalog.enum_range(NULL::%s))::pg_catalog.text[] = ARRAY[%s]::pg_catalog.text[]"
            .formatted(name, type.enumLabels().stream().map(Sql::literal).collect(joining(", ")));
    return new Meaning(name, Sort.ENUM, "CASE WHEN %s THEN %s END".formatted(sameType, sameLabels));
  }

  /** Terms, each after an AND, that make the SQL fail unless the names in it mean what they did. */
  public String assertionsFor(String sql) {
    return usedBy(sql)
        .map(meaning -> " AND " + Sql.assertion(meaning.condition()))
        .collect(joining());
  }

  /** The SQL, with a comment that tells its meanings apart if it has such a name. */
  public String distinguished(String sql) {
    String assertions = assertionsFor(sql);
    return assertions.isEmpty()
        ? sql
        : "%s /* %s */".formatted(sql, Hashing.sha256().hashString(assertions, UTF_8));
  }

  private Stream<Meaning> usedBy(String sql) {
    boolean mayHoldEnums =
        meanings.stream()
            .anyMatch(each -> each.sort() == Sort.OTHER_TYPE && sql.contains(each.sqlName()));
    return meanings.stream()
        .filter(each -> sql.contains(each.sqlName()) || (mayHoldEnums && each.sort() == Sort.ENUM));
  }
}
