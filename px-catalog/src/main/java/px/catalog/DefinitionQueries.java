package px.catalog;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import px.catalog.Statistics.ColumnStatistics;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;

/** Reads names, collations, schemas, roles and statistics. */
final class DefinitionQueries {
  /** A name and the schemas to look for it in. */
  record Name(List<String> schemas, String name) {}

  private static final String COLLATION =
      """
      SELECT nspname, collname, collisdeterministic,
             provider = 'b' OR provider = 'c' AND sorts IN ('C', 'POSIX') AS bytewise,
             provider = 'c' AND classifies IN ('C', 'POSIX') AS ascii_case
      FROM pg_collation c JOIN pg_namespace n ON n.oid = collnamespace, pg_database d,
           LATERAL (SELECT datlocprovider, datcollate, datctype WHERE collprovider = 'd'
                    UNION ALL SELECT collprovider, collcollate, collctype WHERE collprovider <> 'd')
             AS locale (provider, sorts, classifies)
      WHERE c.oid = ? AND datname = current_database()
      """;

  private static final String COLUMN_STATISTICS =
      """
      SELECT attname, null_frac, avg_width, n_distinct, most_common_vals::text::text[] AS common,
             most_common_freqs, histogram_bounds::text::text[] AS histogram
      FROM pg_stats
      WHERE schemaname = ? AND tablename = ? AND inherited = ?
      """;

  private DefinitionQueries() {}

  static Database database(Connection connection) throws SQLException {
    return Rows.one(
        connection,
        """
        SELECT oid, datname, pg_encoding_to_char(encoding), current_setting('block_size')::int
        FROM pg_database WHERE datname = current_database()
        """,
        row ->
            new Database(Rows.oid(row, "oid"), row.getString(2), row.getString(3), row.getInt(4)));
  }

  static Optional<Integer> relationNamed(Connection connection, Name name) throws SQLException {
    return first(
        connection,
        "pg_class o JOIN pg_namespace n ON n.oid = relnamespace WHERE relname = ?",
        name);
  }

  static Optional<Integer> typeNamed(Connection connection, Name name) throws SQLException {
    return first(
        connection,
        "pg_type o JOIN pg_namespace n ON n.oid = typnamespace WHERE typname = ?",
        name);
  }

  static Optional<Integer> collationNamed(Connection connection, Name name) throws SQLException {
    return first(
        connection,
        """
        pg_collation o JOIN pg_namespace n ON n.oid = collnamespace
        WHERE collname = ? AND collencoding IN (-1, pg_char_to_encoding(getdatabaseencoding()))
        ORDER BY collencoding DESC
        """,
        name);
  }

  private static Optional<Integer> first(Connection connection, String from, Name name)
      throws SQLException {
    return Rows.list(
            connection,
            "SELECT nspname, o.oid FROM " + from,
            row -> Map.entry(row.getString(1), Rows.oid(row, "oid")),
            name.name())
        .stream()
        .filter(found -> name.schemas().contains(found.getKey()))
        .min(Comparator.comparingInt(found -> name.schemas().indexOf(found.getKey())))
        .map(Map.Entry::getValue);
  }

  static Optional<PgCollation> collation(Connection connection, int oid) throws SQLException {
    return Rows.list(
            connection,
            COLLATION,
            row ->
                new PgCollation(
                    oid,
                    row.getString(1),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getBoolean(5)),
            Sql.oid(oid))
        .stream()
        .findFirst();
  }

  static Statistics statistics(Connection connection, int oid) throws SQLException {
    return Rows.list(
            connection,
            """
            SELECT reltuples, relpages, nspname, relname, (relkind = 'p')::text
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = ?
            """,
            row ->
                new Statistics(
                    row.getDouble(1),
                    Math.max(0, row.getLong(2)),
                    columnStatistics(
                        connection, row.getString(3), row.getString(4), row.getString(5))),
            Sql.oid(oid))
        .stream()
        .findFirst()
        .orElseGet(() -> new Statistics(-1, 0, Map.of()));
  }

  private static Map<String, ColumnStatistics> columnStatistics(
      Connection connection, String... table) throws SQLException {
    return Rows.list(
            connection,
            COLUMN_STATISTICS,
            row -> Map.entry(row.getString("attname"), columnStatistics(row)),
            table)
        .stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static ColumnStatistics columnStatistics(ResultSet row) throws SQLException {
    return new ColumnStatistics(
        row.getDouble("null_frac"),
        row.getInt("avg_width"),
        row.getDouble("n_distinct"),
        Rows.strings(row, "common"),
        Rows.doubles(row, "most_common_freqs"),
        Rows.strings(row, "histogram"));
  }
}
