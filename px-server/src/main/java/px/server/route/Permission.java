package px.server.route;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.catalog.connect.Sql;
import px.optimizer.bind.BoundQuery;
import px.optimizer.bind.BoundQuery.Access;
import px.server.session.Turn;
import px.server.settings.PxSettings;

/**
 * Checks, on every execution, that the client may read what px's own plan reads. The workers can
 * read everything, and the primary's plan may have left out a table that px's does not.
 */
final class Permission {
  /** The backend's locks. That it holds them also shows that it took each name as px did. */
  private static final String LOCKS =
      """
      SELECT relation FROM pg_catalog.pg_lock_status()
      WHERE pid OPERATOR(pg_catalog.=) pg_catalog.pg_backend_pid() AND granted AND relation IS NOT NULL\
      """;

  /** PostgreSQL's limit on the columns of a result, with room to spare. */
  private static final int CHECKS_PER_QUERY = 1000;

  private record Check(String condition, String refusal) {}

  private Permission() {}

  /** Throws {@link Unsupported} unless every table's {@code px_workers} lets PX read it. */
  static void requireWorkers(Catalog catalog, BoundQuery query, PxSettings settings) {
    for (Access access : query.accesses()) {
      for (int leaf : access.leaves()) {
        int named = catalog.pxWorkers(access.relation());
        int own = catalog.pxWorkers(leaf);
        if (named < 0 || own < 0) {
          String name = catalog.relation(named < 0 ? access.relation() : leaf).name();
          throw new Unsupported("table \"%s\" has px_workers = -1".formatted(name));
        }
        if (settings.checkWorkers() && named == 0 && own == 0) {
          throw new Unsupported(
              "table \"%s\" has no px_workers, and polar_px_enable_check_workers is on"
                  .formatted(catalog.relation(access.relation()).name()));
        }
      }
    }
  }

  /**
   * Returns the relations that the client's backend has locked. If a privilege is missing, it
   * throws {@link Unsupported}, and the primary gives the verdict.
   */
  static Set<Integer> check(
      Turn turn, Catalog catalog, BoundQuery query, String sql, Runnable meanwhile) {
    List<Check> checks = checks(catalog, query);
    var helpers = new Helpers(turn);
    var answers = new ArrayList<Helpers.Step>();
    for (List<Check> some : Lists.partition(checks, CHECKS_PER_QUERY)) {
      answers.add(
          helpers.query(some.stream().map(Check::condition).collect(joining(", ", "SELECT ", ""))));
    }
    // pg_stat_activity shows the last text while PX runs, so it names the client's query.
    Helpers.Step locks = helpers.query(asComment(sql) + LOCKS);
    helpers.run(meanwhile);
    for (int i = 0; i < checks.size(); i++) {
      if (!"t"
          .equals(answers.get(i / CHECKS_PER_QUERY).rows().getFirst().get(i % CHECKS_PER_QUERY))) {
        throw new Unsupported(checks.get(i).refusal());
      }
    }
    var locked = new HashSet<Integer>();
    locks.column(0).forEach(oid -> locked.add(Integer.parseUnsignedInt(oid)));
    return locked;
  }

  /** Locks partitions that the primary's plan has pruned and px's has not. */
  static void lock(Harmless harmless, Catalog catalog, Collection<Integer> tables) {
    String select =
        tables.stream()
            .map(oid -> "SELECT FROM ONLY " + catalog.relation(oid).sqlName())
            .collect(joining(" UNION ALL "));
    harmless.run(helpers -> helpers.describe(select, List.of()));
  }

  private static List<Check> checks(Catalog catalog, BoundQuery query) {
    var checks = new ArrayList<Check>();
    for (Access access : query.accesses()) {
      String subject =
          (access.role() == Access.CURRENT_USER ? "" : oid(access.role()) + ", ")
              + oid(access.relation());
      String condition =
          access.columns().isEmpty()
              ? "pg_catalog.has_any_column_privilege(%s, 'SELECT')".formatted(subject)
              : access.columns().stream()
                  .map(n ->
                      "pg_catalog.has_column_privilege(%s, '%d'::pg_catalog.int2, 'SELECT')"
                          .formatted(subject, n))
                  .collect(joining(" AND "));
      String name = catalog.relation(access.relation()).name();
      checks.add(
          new Check(
              condition, "the role may not read all that it names of \"%s\"".formatted(name)));
    }
    for (int function : query.functions()) {
      checks.add(
          new Check(
              "pg_catalog.has_function_privilege(%s, 'EXECUTE')".formatted(oid(function)),
              "the role may not execute function " + catalog.function(function).name()));
    }
    return checks;
  }

  private static String oid(int oid) {
    return "'%s'::pg_catalog.oid".formatted(Sql.oid(oid));
  }

  private static String asComment(String sql) {
    return "-- PX: " + sql.replace('\n', ' ').replace('\r', ' ') + "\n";
  }
}
