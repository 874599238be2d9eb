package px.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import px.catalog.Relation.PartitionKey;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;

/** Reads relations, any number of them in the same few round trips. */
final class RelationQueries {
  private static final Pattern INTEGER = Pattern.compile("-?\\d{1,4}");

  private static final String RELATIONS =
      """
      SELECT c.oid, nspname, relname, relkind, relpersistence, relowner, relispopulated, relrowsecurity,
             relam = 2 AS heap,
             CASE WHEN relkind = 'v' THEN pg_get_viewdef(c.oid) END AS definition,
             ARRAY(SELECT option_name FROM pg_options_to_table(reloptions)
                   WHERE CASE WHEN option_name ^@ 'security_' THEN option_value::bool END) AS options,
             ARRAY(SELECT unnest(partattrs)::int) AS key, ARRAY(SELECT unnest(partcollation)) AS collations,
             NOT EXISTS (SELECT FROM pg_opclass o WHERE o.oid = ANY (partclass) AND NOT opcdefault) AS default_order,
             pg_get_expr(relpartbound, 0) AS bound,
             ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid ORDER BY inhseqno) AS parents,
             ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = c.oid ORDER BY inhrelid) AS children,
             EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid AND inhdetachpending) AS detaching,
             (SELECT pg_get_expr(polqual, polrelid) FROM pg_policy
              WHERE polrelid = c.oid AND polname = 'px_workers') AS px_workers
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        LEFT JOIN pg_partitioned_table ON partrelid = c.oid
      WHERE c.oid = ANY (?::oid[])
      """;

  /** From PostgreSQL 18, a NOT NULL constraint can be NOT VALID. */
  private static final String COLUMNS =
      """
      SELECT attrelid, attnum, attname, atttypid, atttypmod, attcollation,
             attnotnull AND NOT EXISTS (
               SELECT FROM pg_constraint
               WHERE conrelid = attrelid AND contype = 'n' AND NOT convalidated AND conkey[1] = attnum) AS not_null
      FROM pg_attribute WHERE attrelid = ANY (?::oid[]) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
      """;

  private static final String INDEXES =
      """
      SELECT indrelid, amname, indisprimary, indpred IS NOT NULL AS partial,
             ARRAY(SELECT indkey[i]::int FROM generate_series(0, indnkeyatts - 1) i) AS key,
             indisunique AND indimmediate AND amname = 'btree' AND NOT EXISTS (
               SELECT FROM generate_series(0, indnkeyatts - 1) i
               WHERE NOT (SELECT opcdefault FROM pg_opclass WHERE oid = indclass[i])
                  OR indcollation[i] <> (SELECT attcollation FROM pg_attribute
                                         WHERE attrelid = indrelid AND attnum = indkey[i])) AS is_unique
      FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am am ON am.oid = relam
      WHERE indrelid = ANY (?::oid[]) AND indisvalid ORDER BY indexrelid
      """;

  /**
   * Walks from each table to all that PostgreSQL consults to plan a scan of it and to print its
   * values. The functions found may run as the reading role. The versions (xmin) of the rows found
   * make the fingerprint, so that even a change that is undone gives a new one.
   */
  private static final String DEPENDENCIES =
      """
      WITH RECURSIVE uses (root, class, object) AS (
        SELECT oid, class, object FROM unnest(?::oid[]) oid, LATERAL (
          SELECT 'pg_class'::regclass::oid, oid
          UNION ALL SELECT 'pg_class'::regclass, indexrelid FROM pg_index WHERE indrelid = oid
          UNION ALL SELECT c.tableoid, c.oid FROM pg_constraint c WHERE conrelid = oid.oid AND contype = 'c'
          UNION ALL SELECT s.tableoid, s.oid FROM pg_statistic_ext s WHERE stxrelid = oid.oid
          UNION ALL SELECT d.tableoid, d.oid FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                    WHERE adrelid = oid.oid AND attgenerated = 'v') AS start (class, object)
        UNION
        SELECT root, next.* FROM uses, LATERAL (
          SELECT refclassid, refobjid FROM pg_depend
          WHERE classid = class AND objid = object
            AND refclassid IN ('pg_class'::regclass, 'pg_type'::regclass, 'pg_proc'::regclass, 'pg_operator'::regclass)
          UNION ALL SELECT tableoid, oid FROM pg_constraint WHERE class = 'pg_type'::regclass AND contypid = object
          UNION ALL SELECT 'pg_class'::regclass, typrelid FROM pg_type
                    WHERE class = 'pg_type'::regclass AND oid = object AND typrelid <> 0) AS next)
      SELECT root,
             min((SELECT p.oid::regprocedure::text FROM pg_proc p JOIN pg_roles r ON r.oid = proowner
                  WHERE class = 'pg_proc'::regclass AND p.oid = object AND NOT rolsuper)) AS untrusted,
             string_agg(CASE class
               WHEN 'pg_class'::regclass THEN
                 (SELECT string_agg(concat_ws(':', attrelid, attnum, a.xmin), ',' ORDER BY attnum)
                  FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid
                  WHERE attrelid = object AND attnum > 0 AND relkind NOT IN ('i', 'I'))
               WHEN 'pg_type'::regclass THEN
                 (SELECT string_agg(concat_ws(':', oid, xmin), ',' ORDER BY oid) FROM pg_enum WHERE enumtypid = object)
               WHEN 'pg_attrdef'::regclass THEN (SELECT concat_ws(':', oid, xmin) FROM pg_attrdef WHERE oid = object)
               END, ';' ORDER BY class, object) AS versions
      FROM uses GROUP BY root
      """;

  private record Dependencies(@Nullable String untrusted, long fingerprint) {}

  private RelationQueries() {}

  static List<Relation> relations(Connection connection, List<Integer> oids) throws SQLException {
    String array = Sql.oidArray(oids);
    connection.setAutoCommit(false);
    // Planning these queries costs more than running them, and so does a hash table of the size
    // that the planner expects.
    String begin =
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL plan_cache_mode ="
            + " force_generic_plan; SET LOCAL enable_seqscan = off; SET LOCAL work_mem = '512kB';";
    Map<Integer, List<Attribute>> columns =
        grouped(connection, begin + COLUMNS, "attrelid", RelationQueries::attribute, array);
    Map<Integer, List<Index>> indexes =
        grouped(connection, INDEXES, "indrelid", RelationQueries::index, array);
    Map<Integer, List<Dependencies>> dependencies =
        grouped(connection, DEPENDENCIES, "root", RelationQueries::dependencies, array);
    return Rows.list(
        connection,
        RELATIONS,
        row -> {
          int oid = Rows.oid(row, "oid");
          return relation(
              row,
              columns.getOrDefault(oid, List.of()),
              indexes.getOrDefault(oid, List.of()),
              requireNonNull(dependencies.get(oid)).getFirst());
        },
        array);
  }

  private static <T> Map<Integer, List<T>> grouped(
      Connection connection, String sql, String key, Rows.Mapper<T> mapper, String oids)
      throws SQLException {
    return Rows.list(connection, sql, row -> Map.entry(Rows.oid(row, key), mapper.map(row)), oids)
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey,
                Collectors.mapping(Map.Entry::getValue, Collectors.toUnmodifiableList())));
  }

  private static Relation relation(
      ResultSet row, List<Attribute> columns, List<Index> indexes, Dependencies dependencies)
      throws SQLException {
    Relation.Kind kind =
        switch (Rows.code(row, "relkind")) {
          case 'r' -> Relation.Kind.TABLE;
          case 'p' -> Relation.Kind.PARTITIONED_TABLE;
          case 'v' -> Relation.Kind.VIEW;
          case 'm' -> Relation.Kind.MATERIALIZED_VIEW;
          case 'f' -> Relation.Kind.FOREIGN_TABLE;
          case 'c' -> Relation.Kind.COMPOSITE_TYPE;
          default -> Relation.Kind.OTHER;
        };
    String bound = row.getString("bound");
    return new Relation(
        Rows.oid(row, "oid"),
        row.getString("nspname"),
        row.getString("relname"),
        kind,
        Rows.decode(row, "relpersistence", "put", Relation.Persistence.values()),
        Rows.oid(row, "relowner"),
        row.getBoolean("heap"),
        row.getBoolean("relispopulated"),
        row.getBoolean("relrowsecurity"),
        columns,
        indexes,
        view(row),
        kind == Relation.Kind.PARTITIONED_TABLE ? partitionKey(row) : null,
        bound == null ? null : PartitionBounds.parse(bound),
        Rows.integers(row, "parents"),
        Rows.integers(row, "children"),
        row.getBoolean("detaching"),
        pxWorkers(row.getString("px_workers")),
        dependencies.untrusted(),
        dependencies.fingerprint());
  }

  private static Relation.@Nullable View view(ResultSet row) throws SQLException {
    String definition = row.getString("definition");
    if (definition == null) {
      return null;
    }
    List<String> options = Rows.strings(row, "options");
    return new Relation.View(
        definition.substring(0, definition.lastIndexOf(';')).strip(),
        options.contains("security_barrier"),
        options.contains("security_invoker"));
  }

  private static PartitionKey partitionKey(ResultSet row) throws SQLException {
    return new PartitionKey(
        Rows.integers(row, "key"),
        Rows.integers(row, "collations"),
        row.getBoolean("default_order"));
  }

  /** The option is kept as an inert policy, {@code USING (n = n)}. */
  private static int pxWorkers(@Nullable String policy) {
    Matcher number = INTEGER.matcher(Objects.toString(policy, ""));
    return number.find() ? Integer.parseInt(number.group()) : 0;
  }

  private static Attribute attribute(ResultSet row) throws SQLException {
    return new Attribute(
        row.getInt("attnum"),
        row.getString("attname"),
        Rows.oid(row, "atttypid"),
        row.getInt("atttypmod"),
        Rows.oid(row, "attcollation"),
        row.getBoolean("not_null"));
  }

  private static Index index(ResultSet row) throws SQLException {
    return new Index(
        row.getString("amname"),
        Rows.integers(row, "key"),
        row.getBoolean("is_unique"),
        row.getBoolean("indisprimary"),
        row.getBoolean("partial"));
  }

  private static Dependencies dependencies(ResultSet row) throws SQLException {
    String versions = row.getString("root") + "/" + row.getString("versions");
    return new Dependencies(
        row.getString("untrusted"), Hashing.sha256().hashUnencodedChars(versions).asLong());
  }
}
