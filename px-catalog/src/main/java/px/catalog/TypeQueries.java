package px.catalog;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;

/** Reads pg_type. */
final class TypeQueries {
  /**
   * The default operator class is the base type's own, or else one for a type that it can be read
   * as.
   */
  private static final String TYPES =
      """
      WITH RECURSIVE chain (oid, base) AS (
        SELECT oid, oid FROM pg_type WHERE oid BETWEEN ? AND ?
        UNION ALL
        SELECT chain.oid, typbasetype FROM chain JOIN pg_type t ON t.oid = base WHERE typtype = 'd')
      SELECT t.oid, nspname, t.typname, t.typtype, t.typcategory, t.typispreferred,
             CASE WHEN t.typsubscript = 'array_subscript_handler'::regproc THEN t.typelem END AS element,
             t.typarray, t.typbasetype, t.typtypmod, t.typrelid, t.typcollation,
             t.typnotnull OR EXISTS (SELECT FROM pg_constraint WHERE contypid = t.oid) AS constrained,
             coalesce((SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid),
                      (SELECT rngtypid FROM pg_range WHERE rngmultitypid = t.oid)) AS subtype,
             ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) AS labels,
             opcfamily AS family, operators[1] AS less, operators[5] AS greater
      FROM chain JOIN pg_type t USING (oid) JOIN pg_namespace n ON n.oid = t.typnamespace
        JOIN pg_type b ON b.oid = base AND b.typtype <> 'd'
        LEFT JOIN LATERAL (
          SELECT opcfamily, opcintype
          FROM pg_opclass JOIN pg_type i ON i.oid = opcintype
          WHERE opcdefault AND opcmethod = 403 AND opcintype = ANY (
            ARRAY(SELECT casttarget FROM pg_cast WHERE castsource = b.oid AND castmethod = 'b' AND castcontext = 'i')
            || b.oid
            || CASE WHEN b.typsubscript = 'array_subscript_handler'::regproc THEN 'anyarray'
                    WHEN b.typtype = 'e' THEN 'anyenum' WHEN b.typtype = 'r' THEN 'anyrange'
                    WHEN b.typtype = 'm' THEN 'anymultirange' WHEN b.typtype = 'c' THEN 'record' END::regtype::oid)
          ORDER BY opcintype = b.oid DESC, i.typispreferred DESC LIMIT 1) class ON true,
        LATERAL (SELECT ARRAY(
          SELECT amopopr FROM pg_amop
          WHERE amopfamily = opcfamily AND amoplefttype = opcintype AND amoprighttype = opcintype
          ORDER BY amopstrategy) AS operators OFFSET 0) members
      """;

  private TypeQueries() {}

  /** The types whose OIDs PostgreSQL's source fixes. */
  static Map<Integer, PgType> core(Connection connection) throws SQLException {
    return Rows.list(connection, TYPES, TypeQueries::type, "1", "9999").stream()
        .collect(Collectors.toUnmodifiableMap(PgType::oid, type -> type));
  }

  static Optional<PgType> byOid(Connection connection, int oid) throws SQLException {
    return Rows.list(connection, TYPES, TypeQueries::type, Sql.oid(oid), Sql.oid(oid)).stream()
        .findFirst();
  }

  private static PgType type(ResultSet row) throws SQLException {
    PgType.Kind kind =
        switch (Rows.code(row, "typtype")) {
          case 'c' -> PgType.Kind.COMPOSITE;
          case 'd' -> PgType.Kind.DOMAIN;
          case 'e' -> PgType.Kind.ENUM;
          case 'p' -> PgType.Kind.PSEUDO;
          case 'r' -> PgType.Kind.RANGE;
          case 'm' -> PgType.Kind.MULTIRANGE;
          default -> PgType.Kind.BASE;
        };
    return new PgType(
        Rows.oid(row, "oid"),
        row.getString("nspname"),
        row.getString("typname"),
        kind,
        Rows.code(row, "typcategory"),
        row.getBoolean("typispreferred"),
        Rows.oid(row, "element"),
        Rows.oid(row, "typarray"),
        Rows.oid(row, "typbasetype"),
        row.getInt("typtypmod"),
        row.getBoolean("constrained"),
        Rows.oid(row, "typrelid"),
        Rows.oid(row, "subtype"),
        Rows.oid(row, "typcollation"),
        Rows.strings(row, "labels"),
        Rows.oid(row, "family"),
        Rows.oid(row, "less"),
        Rows.oid(row, "greater"));
  }
}
