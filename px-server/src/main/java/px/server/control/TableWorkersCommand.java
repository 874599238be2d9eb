package px.server.control;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.connect.Sql;
import px.parser.command.ControlStatement.TableWorkers;
import px.parser.command.ControlStatement.TableWorkers.Verb;
import px.parser.command.Edit;
import px.server.session.ClientSession;
import px.server.session.Command;
import px.server.settings.Units;

/**
 * Keeps {@code px_workers = n} as the policy {@code px_workers AS RESTRICTIVE USING (n = n)}. It
 * hides no row, and like an option it is the owner's, transactional, dumped and dropped with the
 * table.
 */
final class TableWorkersCommand implements Command {
  private static final int MIN = -1;
  private static final int MAX = 1024;

  private final TableWorkers change;
  private final String sql;

  /** The table of this execution, or empty if IF EXISTS or IF NOT EXISTS skips the statement. */
  private volatile String table = "";

  TableWorkersCommand(String statement, TableWorkers change) {
    this.change = change;
    this.sql = Edit.apply(statement, change.edits());
  }

  @Override
  public String sql() {
    return sql;
  }

  @Override
  public Outcome execute(ClientSession session) {
    change.values().forEach(TableWorkersCommand::workers);
    if (change.verb() != Verb.ALTER && change.values().size() > 1) {
      throw invalid("parameter \"px_workers\" specified more than once");
    }
    String name = nameOfTable(session);
    boolean skipped =
        change.conditional() && exists(session, name) != (change.verb() == Verb.ALTER);
    table = skipped ? "" : name;
    return Outcome.PROCEED;
  }

  @Override
  public void completed(ClientSession session) {
    if (table.isEmpty()) {
      return;
    }
    long workers = workers(change.values().getLast());
    session.query("DROP POLICY IF EXISTS px_workers ON " + table);
    if (workers != 0) {
      session.query(
          "CREATE POLICY px_workers ON %s AS RESTRICTIVE USING (%d OPERATOR(pg_catalog.=) %d)"
              .formatted(table, workers, workers));
    }
  }

  /** A new table goes into the first schema of the path, even if a temporary one hides it. */
  private String nameOfTable(ClientSession session) {
    List<String> parts = new ArrayList<>(change.table());
    if (parts.size() == 1 && change.verb() == Verb.CREATE_TEMPORARY) {
      parts.addFirst("pg_temp");
    } else if (parts.size() == 1 && change.verb() == Verb.CREATE) {
      parts.addFirst(Monitor.column(session, "SELECT pg_catalog.current_schema()").getFirst());
    }
    return parts.stream()
        .filter(part -> !part.isEmpty())
        .map(Sql::identifier)
        .collect(Collectors.joining("."));
  }

  private static boolean exists(ClientSession session, String name) {
    return session.query("SELECT pg_catalog.to_regclass($1)", name).getFirst().getFirst() != null;
  }

  private static long workers(String text) {
    long workers =
        Units.NONE
            .parse(text)
            .orElseThrow(() -> invalid("invalid value for integer option \"px_workers\": " + text));
    if (workers < MIN || workers > MAX) {
      throw invalid("value " + text + " out of bounds for option \"px_workers\"")
          .withDetail("Valid values are between \"%d\" and \"%d\".".formatted(MIN, MAX));
    }
    return workers;
  }

  private static SqlError invalid(String message) {
    return new SqlError(SqlState.INVALID_PARAMETER_VALUE, message);
  }
}
