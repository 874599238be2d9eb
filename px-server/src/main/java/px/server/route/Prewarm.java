package px.server.route;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.Relation;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;
import px.catalog.connect.Sql;
import px.catalog.snapshot.HeldSnapshot;
import px.catalog.snapshot.StaleCatalog;
import px.optimizer.bind.Binder;
import px.optimizer.bind.Session;
import px.parser.Parser;
import px.parser.lex.Lexer;
import px.parser.lex.Token;
import px.parser.tree.Query;
import px.parser.tree.Statement;
import px.plan.Plan;
import px.plan.SessionSettings;
import px.server.schedule.QueryRequest;
import px.server.session.Command;
import px.server.session.Turn;

/** {@code SELECT polar_px_prewarm([table])}: fills the workers' caches, and returns when done. */
final class Prewarm implements Command {
  private static final String NAME = "polar_px_prewarm";
  private static final int ATTEMPTS = 3;
  private static final String READABLE_TABLES =
      """
      SELECT oid FROM pg_catalog.pg_class
      WHERE relkind OPERATOR(pg_catalog.=) ANY ('{r,m,p}') AND relpersistence OPERATOR(pg_catalog.=) 'p'
        AND oid OPERATOR(pg_catalog.>=) 16384::pg_catalog.oid AND NOT relispartition
        AND pg_catalog.has_schema_privilege(relnamespace, 'USAGE')
        AND pg_catalog.has_table_privilege(oid, 'SELECT')\
      """;

  private final Client client;

  /** The source of the argument; empty for every table. */
  private final String argument;

  private final String alias;

  private Prewarm(Client client, String argument, String alias) {
    this.client = client;
    this.argument = argument;
    this.alias = alias;
  }

  /** Takes {@code SELECT [* FROM] polar_px_prewarm(...) [[AS] name]}. */
  static Optional<Command> recognize(String sql, Client client) {
    var lexer = new Lexer(sql, !client.state().backslashEscapes());
    if (!lexer.next().isWord("select")) {
      return Optional.empty();
    }
    Token token = lexer.next();
    if (token.isSymbol("*") && lexer.next().isWord("from")) {
      token = lexer.next();
    }
    Token open = lexer.next();
    if (!token.isWord(NAME) || !open.isSymbol("(")) {
      return Optional.empty();
    }
    for (int depth = 1; depth > 0; ) {
      token = lexer.next();
      if (token.kind() == Token.Kind.END) {
        return Optional.empty();
      }
      depth += token.isSymbol("(") ? 1 : token.isSymbol(")") ? -1 : 0;
    }
    String argument = sql.substring(open.end(), token.start()).strip();
    Token rest = lexer.next();
    String alias = NAME;
    if (rest.isWord("as")) {
      alias = lexer.next().value();
      rest = lexer.next();
    }
    return rest.kind() == Token.Kind.END || rest.isSymbol(";")
        ? Optional.of(new Prewarm(client, argument, alias))
        : Optional.empty();
  }

  /** It returns void, and mentions the argument so that the backend knows of a parameter in it. */
  @Override
  public String sql() {
    String select = "SELECT ''::pg_catalog.void AS " + Sql.identifier(alias);
    return argument.isEmpty() ? select : select + " WHERE true OR " + table() + " IS NULL";
  }

  private String table() {
    return "(" + argument + "\n)::pg_catalog.regclass";
  }

  void fill(Turn turn, Asked asked) {
    var helpers = new Helpers(turn);
    Helpers.Step tables =
        argument.isEmpty()
            ? helpers.query(READABLE_TABLES)
            : helpers.query(
                "SELECT " + table() + "::pg_catalog.oid", asked.declaredTypes(), asked.arguments());
    Helpers.Step asking = helpers.query(BackendSettings.QUERY);
    helpers.run();
    var settings = new BackendSettings(asking, client.settings());
    turn.setTimeout(settings.statementTimeout());
    var request =
        new QueryRequest(
            turn.state().pid(),
            turn.state().user(),
            turn.state().database(),
            new String(asked.statement().text(), turn.state().charset()),
            client.capped(client.settings().values(), settings),
            0);
    for (List<@Nullable String> row : tables.rows()) {
      String oid = row.getFirst();
      if (oid != null) {
        fill(turn, request, settings.ofValues(), Integer.parseUnsignedInt(oid));
      }
    }
  }

  private void fill(Turn turn, QueryRequest request, SessionSettings settings, int oid) {
    for (int attempt = 1; ; attempt++) {
      try {
        Catalog catalog = client.machinery().snapshots().catalog(request.database());
        if (isWanted(catalog, oid)) {
          // Checks the privilege in PostgreSQL's words, and takes the locks.
          Helpers.run(turn, "EXPLAIN SELECT * FROM " + catalog.relation(oid).sqlName());
          List<Plan.Scan> scans = scans(catalog, selectReadable(catalog, catalog.relation(oid)));
          HeldSnapshot snapshot = client.machinery().snapshots().take(catalog, List.of(oid), null);
          try (Running running =
              Running.start(
                  client.session(),
                  snapshot,
                  onAbort ->
                      client
                          .machinery()
                          .scheduler()
                          .prewarm(request, scans, settings, snapshot, onAbort))) {
            running.attach(turn);
            running.drain();
          }
        }
        return;
      } catch (StaleCatalog | Unsupported e) {
        if (attempt == ATTEMPTS) {
          throw new SqlError(
              SqlState.FEATURE_NOT_SUPPORTED,
              "cannot prewarm: "
                  + Objects.requireNonNullElse(e.getMessage(), "the catalog keeps changing"));
        }
      }
    }
  }

  /** Leaves out the columns that PX cannot read, such as those of type regclass. */
  private static String selectReadable(Catalog catalog, Relation table) {
    String from = " FROM " + table.sqlName();
    return table.columns().stream()
        .map(column -> Sql.identifier(column.name()))
        .filter(column -> binds(catalog, "SELECT " + column + from))
        .collect(Collectors.joining(", ", "SELECT ", from));
  }

  private static boolean binds(Catalog catalog, String select) {
    try {
      scans(catalog, select);
      return true;
    } catch (Unsupported _) {
      return false;
    }
  }

  private static List<Plan.Scan> scans(Catalog catalog, String select) {
    var session =
        new Session(
            List.of("pg_catalog"),
            List.of(),
            _ -> {
              throw new Unsupported("a column of the table needs a computed value");
            });
    Query query = ((Statement.Select) Parser.parse(select, true)).query();
    return Binder.bind(query, catalog, session).plan().nodes().stream()
        .filter(Plan.Scan.class::isInstance)
        .map(Plan.Scan.class::cast)
        .toList();
  }

  /** Of all tables, those that PX would not read are passed over; a named one is an error. */
  private boolean isWanted(Catalog catalog, int oid) {
    try {
      catalog.family(oid).forEach(Relation::requireReadable);
      if (catalog.relation(oid).kind() == Relation.Kind.VIEW) {
        throw new Unsupported(
            "\"%s\" is a view; name its tables".formatted(catalog.relation(oid).name()));
      }
      return !scans(catalog, "SELECT 1 FROM " + catalog.relation(oid).sqlName()).isEmpty()
          && (!argument.isEmpty() || catalog.pxWorkers(oid) >= 0);
    } catch (Unsupported e) {
      if (argument.isEmpty()) {
        return false;
      }
      throw e;
    }
  }
}
