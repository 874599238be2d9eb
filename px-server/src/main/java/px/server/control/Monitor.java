package px.server.control;

import static px.catalog.connect.Sql.identifier;
import static px.catalog.connect.Sql.literal;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.parser.command.ControlStatement.CreateExtension;
import px.parser.command.ControlStatement.DropExtension;
import px.parser.lex.Splitter;
import px.server.config.Bundled;
import px.server.session.ClientSession;

/** The polar_monitor extension: ordinary views, whose rows px supplies statement by statement. */
final class Monitor {
  static final String NAME = "polar_monitor";

  private static final String SCRIPT = Bundled.text("sql/polar_monitor.sql");
  private static final Pattern VIEW = Pattern.compile("(?m)^CREATE VIEW (\\w+)");
  private static final Pattern POLAR_NAME = Pattern.compile("(?i)\\bpolar_\\w++");

  /** Stored in users' databases, where it tells px's views from theirs. */
  private static final String MARK = "polar_monitor: px supplies the rows of this view";

  private static final String INSTALLED_VIEWS =
      """
      SELECT objoid::pg_catalog.regclass FROM pg_catalog.pg_description
      WHERE description OPERATOR(pg_catalog.=) $1
        AND classoid OPERATOR(pg_catalog.=) 'pg_catalog.pg_class'::pg_catalog.regclass::pg_catalog.oid
      """;
  private static final String OWN_ROLES =
      "SELECT rolname FROM pg_catalog.pg_roles"
          + " WHERE pg_catalog.pg_has_role(oid, 'USAGE'::pg_catalog.text)";

  private final List<MonitorView> views;

  Monitor(List<MonitorView> views) {
    this.views = List.copyOf(views);
  }

  /** The views that a statement names, even inside a string such as the body of a DO. */
  List<MonitorView> namedIn(String statement) {
    return POLAR_NAME
        .matcher(statement)
        .results()
        .flatMap(word -> views.stream().filter(view -> view.name().equalsIgnoreCase(word.group())))
        .distinct()
        .toList();
  }

  static void publish(ClientSession session, MonitorView view) {
    Supplier<Set<String>> roles = Suppliers.memoize(() -> Set.copyOf(column(session, OWN_ROLES)));
    MonitorView.Viewer viewer =
        role -> roles.get().contains(role) || roles.get().contains("pg_read_all_stats");
    JsonRows.publish(session, view.name(), view.rows().apply(viewer));
  }

  static void create(ClientSession session, CreateExtension statement) {
    if (!column(session, INSTALLED_VIEWS, MARK).isEmpty()) {
      String exists = "extension \"" + NAME + "\" already exists";
      skipOrFail(session, statement.ifNotExists(), SqlState.DUPLICATE_OBJECT, exists);
      return;
    }
    String path = column(session, "SHOW search_path").getFirst();
    Optional<String> schema = statement.schema().map(name -> identifier(name));
    if (schema.isPresent()) {
      session.query("SELECT $1::pg_catalog.regnamespace", schema.get());
      SettingValues.setLocally(session, "search_path", schema.get());
    }
    for (Splitter.Span span : Splitter.split(SCRIPT, true)) {
      session.query(span.of(SCRIPT));
      Matcher view = VIEW.matcher(span.of(SCRIPT));
      if (view.find()) {
        session.query("COMMENT ON VIEW " + view.group(1) + " IS " + literal(MARK));
        session.query("GRANT SELECT ON " + view.group(1) + " TO PUBLIC");
      }
    }
    SettingValues.setLocally(session, "search_path", path);
  }

  static void drop(ClientSession session, DropExtension statement) {
    List<String> installed = column(session, INSTALLED_VIEWS, MARK);
    if (installed.isEmpty()) {
      String missing = "extension \"" + NAME + "\" does not exist";
      skipOrFail(session, statement.ifExists(), SqlState.UNDEFINED_OBJECT, missing);
    } else {
      session.query(
          "DROP VIEW " + String.join(", ", installed) + (statement.cascade() ? " CASCADE" : ""));
    }
  }

  private static void skipOrFail(ClientSession session, boolean skip, String state, String text) {
    if (!skip) {
      throw new SqlError(state, text);
    }
    session.notice("NOTICE", new SqlError(state, text + ", skipping"));
  }

  static List<String> column(ClientSession session, String sql, String... parameters) {
    return session.query(sql, parameters).stream()
        .map(row -> Objects.toString(row.getFirst(), ""))
        .collect(Collectors.toList());
  }
}
