package px.parser.command;

import java.util.ArrayList;
import java.util.Optional;
import px.parser.command.ControlStatement.Assign;
import px.parser.command.ControlStatement.KeepCurrent;
import px.parser.command.ControlStatement.Level;
import px.parser.command.ControlStatement.Reset;
import px.parser.command.ControlStatement.Show;
import px.parser.lex.Splitter.Span;
import px.parser.lex.Token;

/** SHOW, and SET and RESET alone or after ALTER SYSTEM, ALTER DATABASE and ALTER ROLE. */
final class SettingSyntax {
  private SettingSyntax() {}

  static Optional<ControlStatement> parse(Cursor cursor) {
    if (cursor.take("show")) {
      String name = String.join(".", cursor.takeName());
      return ifAtEnd(cursor, new Show(name));
    }
    if (cursor.take("alter", "system")) {
      return change(cursor, Level.SYSTEM);
    }
    if (cursor.take("alter", "database")
        || cursor.take("alter", "role")
        || cursor.take("alter", "user")) {
      cursor.next();
      if (cursor.take("in", "database")) {
        cursor.next();
      }
      return change(cursor, Level.CATALOG);
    }
    return change(cursor, Level.SESSION);
  }

  private static Optional<ControlStatement> change(Cursor cursor, Level level) {
    boolean reset = cursor.take("reset");
    if (!reset && !cursor.take("set")) {
      return Optional.empty();
    }
    if (!reset && level == Level.SESSION) {
      cursor.takeAny("local", "session");
    }
    Token first = cursor.peek();
    String name = String.join(".", cursor.takeName());
    Span nameSpan = cursor.since(first);
    if (reset) {
      return ifAtEnd(cursor, new Reset(level, name, nameSpan));
    }
    if (cursor.take("from", "current")) {
      return ifAtEnd(cursor, new KeepCurrent(level, name, nameSpan));
    }
    if (!cursor.take("to") && !cursor.takeSymbol("=")) {
      return Optional.empty();
    }
    if (cursor.take("default")) {
      return ifAtEnd(cursor, new Reset(level, name, nameSpan));
    }
    var values = new ArrayList<String>();
    do {
      Optional<String> value = cursor.peek().isWord("null") ? Optional.empty() : cursor.takeValue();
      if (value.isEmpty()) {
        return Optional.empty();
      }
      values.add(value.get());
    } while (cursor.takeSymbol(","));
    return ifAtEnd(cursor, new Assign(level, name, values, cursor.since(first)));
  }

  static Optional<ControlStatement> ifAtEnd(Cursor cursor, ControlStatement statement) {
    return cursor.atEnd() ? Optional.of(statement) : Optional.empty();
  }
}
