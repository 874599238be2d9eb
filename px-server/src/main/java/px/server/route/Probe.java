package px.server.route;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.optimizer.Environment.PrimaryPlan;
import px.parser.tree.Statement.Copy;
import px.parser.tree.Statement.Execute;
import px.parser.tree.Statement.Select;
import px.server.session.BackendError;
import px.server.session.Portal;
import px.server.session.Turn;
import px.server.wire.Frame;
import px.server.wire.Reply;
import px.server.wire.Report;
import px.server.wire.Request;
import px.server.wire.RowDescription.Column;

/**
 * What the client's own backend says about a query, in one round trip. The backend analyzes the
 * client's text first, so an error here is the one that the client would have had anyway; and it
 * plans the query, which locks the tables and their indexes until the client's transaction ends.
 */
final class Probe {
  private static final String EXPLAIN = "EXPLAIN ";
  private static final String STATE =
      """
      SELECT pg_catalog.unnest(pg_catalog.current_schemas(true)),
        pg_catalog.pg_current_xact_id_if_assigned() IS NOT NULL, pg_catalog.pg_current_snapshot()\
      """;
  private static final String PORTAL_TEXT =
      "SELECT statement FROM pg_catalog.pg_cursor() WHERE name OPERATOR(pg_catalog.=) $1";

  /** Even a bare EXPLAIN generates code for a costly plan, which takes milliseconds. */
  private static final String JIT_OFF =
      """
      SELECT pg_catalog.set_config('px.saved_jit', pg_catalog.current_setting('jit'), true),
        pg_catalog.set_config('jit', 'off', true)\
      """;

  private static final String JIT_BACK =
      "SELECT pg_catalog.set_config('jit', pg_catalog.current_setting('px.saved_jit'), true)";

  private static final Pattern COST =
      Pattern.compile("\\(cost=[\\d.]+\\.\\.([\\d.]+) rows=\\d+ width=\\d+\\)$");
  private static final Pattern SEQ_SCAN = Pattern.compile("^\\s*(->  )?(Parallel )?Seq Scan on ");
  private static final Pattern SHARED =
      Pattern.compile("^\\s*->  Parallel (?:Seq Scan on (\\w+) )?");

  private final Helpers.Step statement;
  private final Helpers.Step query;
  private final List<Integer> parameterTypes;
  private final BackendSettings settings;
  private final List<List<@Nullable String>> state;
  private final List<String> plan;

  /** Errors point into the client's text, even those that only a helper made from it can find. */
  static Probe send(Turn turn, Client client, Asked asked, Reading reading, String sql) {
    try {
      return new Probe(turn, client, asked, reading, sql);
    } catch (BackendError e) {
      int offset = sql.codePointCount(0, Math.max(0, sql.lastIndexOf(reading.planned())));
      int shift =
          reading.prepared() != null
              ? offset - EXPLAIN.length()
              : reading.outer() instanceof Copy ? offset : 0;
      throw new BackendError(Report.shifted(e.report(), shift));
    }
  }

  private Probe(Turn turn, Client client, Asked asked, Reading reading, String sql) {
    var helpers = new Helpers(turn);
    Portal portal = asked.portal();
    statement =
        portal == null
            ? helpers.describe(asked.statement().text(), List.of())
            : helpers.describeExisting(Request.PORTAL, portal.name());
    Helpers.Step held =
        portal == null || (portal.name().isEmpty() && portal.statementName().isEmpty())
            ? null
            : helpers.query(PORTAL_TEXT, portal.name());
    Helpers.Step typed =
        portal == null || asked.arguments().values().isEmpty()
            ? null
            : helpers.describeExisting(Request.STATEMENT, portal.statementName());
    query =
        reading.outer() instanceof Select || reading.outer() instanceof Execute
            ? statement
            : helpers.describe(reading.planned(), asked.declaredTypes());
    Helpers.Step settingRows = helpers.query(BackendSettings.QUERY);
    Helpers.Step stateRows = helpers.query(STATE);
    if (held != null) {
      // An EXPLAIN of text that the portal does not hold could fail where the portal would not.
      helpers.run();
      if (!held.column(0).equals(List.of(sql))) {
        throw new Unsupported("the statement was replaced after it was prepared");
      }
      helpers = new Helpers(turn);
    }
    List<Integer> types =
        held != null && typed != null ? typed.parameterTypes() : asked.declaredTypes();
    helpers.query(JIT_OFF);
    Helpers.Step explained = helpers.query(EXPLAIN + reading.planned(), types, asked.arguments());
    helpers.query(JIT_BACK);
    helpers.run();

    settings = new BackendSettings(settingRows, client.settings());
    state = stateRows.rows();
    plan = explained.column(0);
    parameterTypes = typed == null ? List.of() : typed.parameterTypes();
  }

  /** The primary's description of the statement's result, which is what the client gets. */
  Optional<Frame> rowDescription() {
    return statement.rowDescription();
  }

  /** The columns of the query, which may stand inside an EXPLAIN or a COPY. */
  List<Column> queryColumns() {
    return query.columns();
  }

  /** For each column of the statement's result, whether the client wants it in binary. */
  List<Boolean> binaryColumns() {
    return statement.columns().stream().map(Column::binary).toList();
  }

  /** What the backend remarked on the text, such as a name that it cut short. */
  List<Frame> notices() {
    return statement.replies(Reply.NOTICE);
  }

  /** The types of the values in the client's Bind. */
  List<Integer> parameterTypes() {
    return parameterTypes;
  }

  double cost() {
    Matcher cost = COST.matcher(plan.getFirst());
    return cost.find() ? Double.parseDouble(cost.group(1)) : 0;
  }

  PrimaryPlan plan() {
    List<Matcher> shared = plan.stream().map(SHARED::matcher).filter(Matcher::find).toList();
    return new PrimaryPlan(
        cost(), Optional.ofNullable(shared.size() == 1 ? shared.getFirst().group(1) : null));
  }

  boolean scansSequentially() {
    return plan.stream().anyMatch(line -> SEQ_SCAN.matcher(line).find());
  }

  List<String> searchPath() {
    return state.stream().map(row -> requireNonNull(row.getFirst())).toList();
  }

  boolean hasWritten() {
    return "t".equals(state.getFirst().get(1));
  }

  /** The text of {@code pg_current_snapshot()}. */
  String snapshot() {
    return requireNonNull(state.getFirst().get(2));
  }

  BackendSettings settings() {
    return settings;
  }
}
