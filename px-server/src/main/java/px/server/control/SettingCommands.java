package px.server.control;

import static px.catalog.connect.Sql.identifier;
import static px.catalog.connect.Sql.literal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.parser.command.ControlStatement.Assign;
import px.parser.command.ControlStatement.KeepCurrent;
import px.parser.command.ControlStatement.Level;
import px.parser.command.ControlStatement.Reset;
import px.parser.command.Edit;
import px.parser.lex.Splitter.Span;
import px.server.session.ClientSession;
import px.server.session.Command;
import px.server.session.Command.Outcome.Answer;
import px.server.settings.PxSettings;
import px.server.settings.Setting;
import px.server.settings.ValueType;

/**
 * SET and RESET at every level, and SHOW. {@code SET polar_enable_px = 1} becomes {@code SET
 * px.polar_enable_px = 'on'}, and PostgreSQL does the rest.
 */
record SettingCommands(SettingValues values) {
  Command assign(String statement, Assign assign, Setting setting) {
    String value = String.join(", ", assign.values());
    String text = setting.placeholder() + " = " + literal(storedIfValid(setting, value));
    return change(
        setting,
        assign.level(),
        replace(statement, assign.span(), text),
        session -> {
          if (assign.values().size() > 1 && !(setting.type() instanceof ValueType.Names)) {
            throw new SqlError(
                SqlState.INVALID_PARAMETER_VALUE,
                "SET %s takes only one argument".formatted(setting.sqlName()));
          }
          if (assign.level() == Level.SESSION) {
            values.checkInSession(setting, value, session);
          } else {
            values.check(setting, value, assign.level());
          }
        });
  }

  /** An invalid value never reaches the primary: each execution checks it first. */
  static String storedIfValid(Setting setting, String value) {
    try {
      return setting.toStored(value);
    } catch (SqlError _) {
      return "";
    }
  }

  Command reset(String statement, Reset reset, Setting setting) {
    String sql = replace(statement, reset.span(), setting.placeholder());
    return change(
        setting, reset.level(), sql, _ -> SettingValues.checkLevel(setting, reset.level()));
  }

  Command keepCurrent(String statement, KeepCurrent keep, Setting setting) {
    return Rewritten.after(
        session -> {
          SettingValues.checkLevel(setting, keep.level());
          String current = setting.toStored(values.show(setting, session));
          SettingValues.setLocally(session, setting.placeholder(), current);
        },
        replace(statement, keep.span(), setting.placeholder()));
  }

  private static Command change(
      Setting setting, Level level, String sql, Consumer<ClientSession> check) {
    if (level != Level.SYSTEM) {
      return Rewritten.after(check, sql);
    }
    return new Rewritten(
        sql,
        session -> {
          check.accept(session);
          // Before 17, ALTER SYSTEM takes only a placeholder that this session has heard of.
          SettingValues.setLocally(session, setting.placeholder(), "");
          session.sync();
          try {
            session.query(sql);
          } catch (SqlError e) {
            String message = e.getMessage().replace(setting.placeholder(), setting.sqlName());
            throw new SqlError(e.sqlState(), message, e.detail(), e.hint());
          }
          return Answer.tag("ALTER SYSTEM");
        });
  }

  private static String replace(String statement, Span span, String text) {
    return Edit.apply(statement, List.of(new Edit(span, " " + text + " ")));
  }

  Command show(Setting setting) {
    return new Rewritten(
        "SELECT NULL::pg_catalog.text AS " + identifier(setting.sqlName()),
        session ->
            new Answer(
                List.of(setting.sqlName()),
                List.of(List.of(values.show(setting, session))),
                "SHOW"));
  }

  Command showAll() {
    return new Rewritten("SHOW ALL", this::answerShowAll);
  }

  private Command.Outcome answerShowAll(ClientSession session) {
    var rows = new ArrayList<List<String>>();
    for (var row : session.query("SHOW ALL")) {
      rows.add(row.stream().map(cell -> Objects.toString(cell, "")).toList());
    }
    PxSettings settings = values.effective(session);
    for (Setting setting : Setting.values()) {
      rows.removeIf(row -> row.getFirst().equals(setting.sqlName()));
      rows.add(List.of(setting.sqlName(), settings.show(setting), setting.description()));
    }
    rows.sort(Comparator.comparing(List::getFirst, String.CASE_INSENSITIVE_ORDER));
    return new Answer(List.of("name", "setting", "description"), rows, "SHOW");
  }
}
