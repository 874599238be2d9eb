package px.server.control;

import static px.catalog.connect.Sql.literal;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import px.parser.command.ControlStatement.Argument;
import px.parser.command.ControlStatement.Argument.Computed;
import px.parser.command.ControlStatement.Argument.Literal;
import px.parser.command.ControlStatement.Argument.Parameter;
import px.parser.command.ControlStatement.SettingCall;
import px.parser.command.Edit;
import px.server.session.ClientSession;
import px.server.settings.Setting;
import px.server.settings.SettingNames;

/**
 * Points one statement's {@code current_setting} and {@code set_config} at the placeholders, where
 * the name is a constant or a parameter.
 */
final class SettingCalls {
  private final SettingValues values;
  private final String statement;
  private final List<Edit> edits = new ArrayList<>();
  private final List<Consumer<ClientSession>> preparations = new ArrayList<>();

  private final List<Setting> computed = new ArrayList<>();

  SettingCalls(SettingValues values, String statement) {
    this.values = values;
    this.statement = statement;
  }

  List<Edit> edits() {
    return edits;
  }

  /** What must happen before each execution. */
  List<Consumer<ClientSession>> preparations() {
    return preparations;
  }

  /**
   * Takes one call. A parameter counts only if the statement {@code runsNow}, and so binds it; a
   * computed name only if it may come from the px rows of pg_settings.
   */
  void add(SettingCall call, boolean runsNow, boolean listsPxSettings) {
    Optional<Argument> value = call.value();
    switch (call.name()) {
      case Literal(var _, String name) ->
          Setting.ofSqlName(name)
              .ifPresent(setting -> {
                if (value.isEmpty()) {
                  replaceRead(call, "WHEN true THEN " + read(setting));
                } else {
                  edits.add(new Edit(call.name().span(), literal(setting.placeholder())));
                  write(call, value.get(), setting, runsNow);
                }
              });
      case Parameter name when runsNow && value.isEmpty() ->
          replaceRead(call, whenNamed(name, this::read));
      case Parameter name when runsNow -> {
        String placeholder = whenNamed(name, setting -> literal(setting.placeholder()));
        edits.add(new Edit(name.span(), "CASE %s ELSE %s END".formatted(placeholder, text(name))));
        writeThroughPlaceholder(call, value.orElseThrow(), whenNamed(name, _ -> "true"));
      }
      case Computed name when listsPxSettings && value.isEmpty() ->
          replaceRead(call, whenNamed(name, this::read));
      case Parameter _, Computed _ -> {}
    }
  }

  /** After the statement: an error here aborts its transaction, and so undoes the value. */
  void checkComputedValues(ClientSession session) {
    for (Setting setting : computed) {
      String sql = "SELECT pg_catalog.current_setting($1, true)";
      String stored = Monitor.column(session, sql, setting.placeholder()).getFirst();
      if (!stored.isEmpty()) {
        values.checkInSession(setting, stored, session);
      }
    }
  }

  /** A CASE lends its result the name of its ELSE, so the column is still "current_setting". */
  private void replaceRead(SettingCall call, String whens) {
    String original = call.span().of(statement);
    edits.add(
        new Edit(
            call.span(),
            "CAST(CASE %s ELSE %s END AS pg_catalog.text)".formatted(whens, original)));
  }

  private String read(Setting setting) {
    String otherwise = literal(values.serverWide().show(setting));
    return Setting.OF_SESSION.contains(setting)
        ? "pg_catalog.btrim(COALESCE(NULLIF(pg_catalog.current_setting(%s, true), ''), %s))"
            .formatted(literal(setting.placeholder()), otherwise)
        : otherwise;
  }

  private String whenNamed(Argument name, Function<Setting, String> result) {
    return Stream.of(Setting.values())
        .map(setting ->
            "WHEN pg_catalog.lower(%s) = %s THEN %s"
                .formatted(text(name), literal(setting.sqlName()), result.apply(setting)))
        .collect(Collectors.joining(" "));
  }

  private void write(SettingCall call, Argument value, Setting setting, boolean runsNow) {
    if (value instanceof Literal(var span, String text)) {
      edits.add(new Edit(span, literal(SettingCommands.storedIfValid(setting, text))));
      preparations.add(session -> values.checkInSession(setting, text, session));
    } else if (runsNow) {
      if (value instanceof Computed) {
        computed.add(setting);
      }
      writeThroughPlaceholder(call, value, "WHEN true THEN true");
    }
  }

  /**
   * For a name or a value that is known only at execution: px checks the value then, and hands its
   * proper spelling to the statement in a placeholder.
   */
  private void writeThroughPlaceholder(SettingCall call, Argument value, String whenOurs) {
    String carrier = "px.argument_" + edits.size();
    if (!(value instanceof Computed)) {
      edits.add(
          new Edit(
              value.span(),
              "CASE WHEN CASE %s END THEN pg_catalog.current_setting('%s', true) ELSE %s END"
                  .formatted(whenOurs, carrier, text(value))));
    }
    preparations.add(session ->
        valueOf(call.name(), session)
            .flatMap(Setting::ofSqlName)
            .ifPresent(setting -> {
              SettingNames.checkSettableInSession(setting);
              String stored =
                  valueOf(value, session)
                      .map(text -> values.checkInSession(setting, text, session))
                      .orElse("");
              SettingValues.setLocally(session, carrier, stored);
            }));
  }

  private static Optional<String> valueOf(Argument argument, ClientSession session) {
    return switch (argument) {
      case Literal(var _, String text) -> Optional.of(text);
      case Parameter(var _, int number) when number >= 1 && number <= session.parameters().size() ->
          Optional.ofNullable(session.parameters().get(number - 1));
      case Parameter _, Computed _ -> Optional.empty();
    };
  }

  private String text(Argument argument) {
    return "CAST(" + argument.span().of(statement) + " AS pg_catalog.text)";
  }
}
