package px.server.control;

import java.util.Optional;
import java.util.function.Consumer;
import px.parser.command.ControlStatement.CreateExtension;
import px.parser.command.ControlStatement.DropExtension;
import px.parser.command.ControlStatement.Load;
import px.server.session.ClientSession;
import px.server.session.Command;
import px.server.session.Command.Outcome;

/** The two extensions that px stands in for, on a primary that lacks them. */
final class ExtensionCommands {
  private static final String HINT_PLAN = "pg_hint_plan";
  private static final String AVAILABLE =
      "SELECT FROM pg_catalog.pg_available_extensions"
          + " WHERE name OPERATOR(pg_catalog.=) $1::pg_catalog.name";

  private ExtensionCommands() {}

  static Optional<Command> create(String statement, CreateExtension create) {
    return standIn(statement, create.name(), "CREATE EXTENSION", s -> Monitor.create(s, create));
  }

  static Optional<Command> drop(String statement, DropExtension drop) {
    return standIn(statement, drop.name(), "DROP EXTENSION", s -> Monitor.drop(s, drop));
  }

  static Optional<Command> load(String statement, Load load) {
    return standIn(statement, load.name(), "LOAD", _ -> {});
  }

  /** Hints need nothing installed, so only polar_monitor has something to do. */
  private static Optional<Command> standIn(
      String statement, String name, String tag, Consumer<ClientSession> onMonitor) {
    if (!name.equals(HINT_PLAN) && !name.equals(Monitor.NAME)) {
      return Optional.empty();
    }
    return Optional.of(
        new Rewritten(
            statement,
            session -> {
              if (!session.query(AVAILABLE, name).isEmpty()) {
                return Outcome.PROCEED;
              }
              if (name.equals(Monitor.NAME)) {
                onMonitor.accept(session);
              }
              return Outcome.Answer.tag(tag);
            }));
  }
}
