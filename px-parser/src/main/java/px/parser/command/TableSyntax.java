package px.parser.command;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import px.parser.command.ControlStatement.TableWorkers;
import px.parser.command.ControlStatement.TableWorkers.Verb;
import px.parser.lex.Splitter.Span;
import px.parser.lex.Token;

/** Finds {@code px_workers} among the options of CREATE TABLE and ALTER TABLE, and takes it out. */
final class TableSyntax {
  private static final String OPTION = "px_workers";

  private final Cursor cursor;
  private final List<String> values = new ArrayList<>();
  private final List<Edit> edits = new ArrayList<>();

  private TableSyntax(Cursor cursor) {
    this.cursor = cursor;
  }

  static Optional<ControlStatement> parse(Cursor cursor) {
    if (cursor.take("alter", "table")) {
      return new TableSyntax(cursor).alter();
    }
    if (cursor.take("create")) {
      cursor.takeAny("global", "local");
      Verb verb = cursor.takeAny("temp", "temporary") ? Verb.CREATE_TEMPORARY : Verb.CREATE;
      cursor.take("unlogged");
      if (cursor.take("table")) {
        return new TableSyntax(cursor).create(verb);
      }
    }
    return Optional.empty();
  }

  private Optional<ControlStatement> create(Verb verb) {
    boolean conditional = cursor.take("if", "not", "exists");
    List<String> table = cursor.takeName();
    while (!cursor.atEnd() && !cursor.peek().isWord("as")) {
      Token first = cursor.peek();
      if (cursor.take("with")) {
        if (takeOptions()) {
          edits.add(Edit.blank(cursor.since(first)));
        }
      } else {
        skip();
      }
    }
    return result(verb, table, conditional);
  }

  private Optional<ControlStatement> alter() {
    boolean conditional = cursor.take("if", "exists");
    cursor.take("only");
    List<String> table = cursor.takeName();
    cursor.takeSymbol("*");
    do {
      Token first = cursor.peek();
      if (cursor.take("set")) {
        // PostgreSQL resets an option that it does not know without complaint, yet checks the rest.
        if (takeOptions()) {
          edits.add(new Edit(cursor.since(first), "RESET (" + OPTION + ")"));
        }
      } else if (cursor.take("reset")
          && cursor.takeList().orElse(List.of()).stream().anyMatch(TableSyntax::isOption)) {
        values.add("0");
      }
      while (!cursor.atEnd() && !cursor.peek().isSymbol(",")) {
        skip();
      }
    } while (cursor.takeSymbol(","));
    return result(Verb.ALTER, table, conditional);
  }

  private void skip() {
    if (cursor.peek().isSymbol("(")) {
      cursor.takeList();
    } else {
      cursor.next();
    }
  }

  /** Takes px_workers out of a list of options, unless it is all there is: then tells so. */
  private boolean takeOptions() {
    List<List<Token>> options = cursor.takeList().orElse(List.of());
    boolean othersBefore = false;
    var blanks = new ArrayList<Edit>();
    for (int i = 0; i < options.size(); i++) {
      Optional<String> value = valueOf(options.get(i));
      Span span = Cursor.spanOf(options.get(i));
      value.ifPresent(values::add);
      if (value.isEmpty()) {
        othersBefore = true;
      } else if (othersBefore) {
        blanks.add(Edit.blank(new Span(Cursor.spanOf(options.get(i - 1)).end(), span.end())));
      } else if (i + 1 < options.size()) {
        blanks.add(Edit.blank(new Span(span.start(), Cursor.spanOf(options.get(i + 1)).start())));
      }
    }
    if (othersBefore) {
      edits.addAll(blanks);
    }
    return !options.isEmpty() && !othersBefore;
  }

  private static boolean isOption(List<Token> option) {
    return new Cursor(option).takeName().equals(List.of(OPTION));
  }

  private static Optional<String> valueOf(List<Token> option) {
    if (!isOption(option)) {
      return Optional.empty();
    }
    var rest = new Cursor(option.subList(1, option.size()));
    Optional<String> value = rest.takeSymbol("=") ? rest.takeValue() : Optional.of("true");
    return value.filter(_ -> rest.atEnd());
  }

  private Optional<ControlStatement> result(Verb verb, List<String> table, boolean conditional) {
    return values.isEmpty() || table.isEmpty()
        ? Optional.empty()
        : Optional.of(new TableWorkers(verb, table, conditional, values, edits));
  }
}
