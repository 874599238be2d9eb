package px.parser.command;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import px.parser.command.ControlStatement.Argument;
import px.parser.command.ControlStatement.Query;
import px.parser.command.ControlStatement.SettingCall;
import px.parser.command.ControlStatement.TableName;
import px.parser.lex.Splitter.Span;
import px.parser.lex.Token;
import px.parser.lex.Token.Kind;

/** Finds current_setting, set_config and pg_settings anywhere in a statement. */
final class QuerySyntax {
  private static final Set<String> RUN_NOW =
      words("select with values table explain copy do call declare insert update delete merge");
  private static final Set<String> AFTER_TABLE =
      words(
          "where group having window order limit offset fetch for union intersect except join inner"
              + " left right full cross natural on using returning");
  private static final Set<String> TEXT_TYPES = words("text varchar");

  private QuerySyntax() {}

  private static Set<String> words(String text) {
    return Set.of(text.split(" ", -1));
  }

  static Optional<ControlStatement> parse(Cursor cursor) {
    Token first = cursor.peek();
    boolean runsNow = first.isSymbol("(") || isOneOf(first, RUN_NOW) || createsTableAs(cursor);
    if (!runsNow && !first.isWord("prepare") && !first.isWord("create")) {
      return Optional.empty();
    }
    var calls = new ArrayList<SettingCall>();
    var views = new ArrayList<TableName>();
    while (!cursor.atEnd()) {
      boolean inFrom = cursor.peek(-1).isWord("from") || cursor.peek(-1).isWord("join");
      Token start = cursor.peek();
      String name = String.join(".", cursor.takeName());
      switch (name.startsWith("pg_catalog.") ? name.substring("pg_catalog.".length()) : name) {
        case "" -> cursor.next();
        case "current_setting" -> call(cursor, start, false).ifPresent(calls::add);
        case "set_config" -> call(cursor, start, true).ifPresent(calls::add);
        case "pg_settings" -> {
          if (inFrom) {
            boolean alias = cursor.peek().isName() && !isOneOf(cursor.peek(), AFTER_TABLE);
            views.add(new TableName(cursor.since(start), alias));
          }
        }
        default -> {}
      }
    }
    return Optional.of(new Query(runsNow, calls, views));
  }

  private static boolean createsTableAs(Cursor cursor) {
    return cursor.peek().isWord("create")
        && (cursor.peek(1).isWord("table") || cursor.peek(2).isWord("table"));
  }

  private static boolean isOneOf(Token token, Set<String> words) {
    return token.kind() == Kind.WORD && words.contains(token.value());
  }

  private static Optional<SettingCall> call(Cursor cursor, Token start, boolean sets) {
    return cursor
        .takeList()
        .filter(arguments -> sets ? arguments.size() == 3 : arguments.size() <= 2)
        .map(arguments ->
            new SettingCall(
                cursor.since(start),
                argument(arguments.getFirst()),
                sets ? Optional.of(argument(arguments.get(1))) : Optional.empty()));
  }

  private static Argument argument(List<Token> tokens) {
    Span span = Cursor.spanOf(tokens);
    Token first = tokens.getFirst();
    boolean cast =
        tokens.size() == 3 && tokens.get(1).isSymbol("::") && isOneOf(tokens.get(2), TEXT_TYPES);
    if (tokens.size() > 1 && !cast) {
      return new Argument.Computed(span);
    }
    if (first.kind() == Kind.PARAMETER && first.value().length() <= 5) {
      return new Argument.Parameter(span, Integer.parseInt(first.value()));
    }
    return first.kind() == Kind.STRING
        ? new Argument.Literal(span, first.value())
        : new Argument.Computed(span);
  }
}
