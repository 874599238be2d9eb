package px.parser.command;

import java.util.List;
import java.util.Optional;
import px.parser.lex.Lexer;
import px.parser.lex.Splitter.Span;
import px.parser.lex.Token;

/**
 * A statement that may concern px, with the places in its text that a rewrite replaces. Whatever is
 * malformed is not recognized, so that PostgreSQL reports it.
 */
public sealed interface ControlStatement {
  /** Longer statements are left alone. */
  int MAX_LENGTH = 1 << 20;

  static Optional<ControlStatement> parse(String statement) {
    if (statement.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    List<Token> all = Lexer.tokens(statement, true);
    boolean closed = !all.isEmpty() && all.getLast().isSymbol(";");
    List<Token> tokens = closed ? all.subList(0, all.size() - 1) : all;
    return SettingSyntax.parse(new Cursor(tokens))
        .or(() -> ExtensionSyntax.parse(new Cursor(tokens)))
        .or(() -> TableSyntax.parse(new Cursor(tokens)))
        .or(() -> QuerySyntax.parse(new Cursor(tokens)));
  }

  /** Where a value is kept. */
  enum Level {
    /** SET, SET LOCAL and RESET. */
    SESSION,
    /** ALTER ROLE and ALTER DATABASE. */
    CATALOG,
    /** ALTER SYSTEM. */
    SYSTEM
  }

  /** {@code SET name TO values}, at any level; the span covers the name and the values. */
  record Assign(Level level, String name, List<String> values, Span span)
      implements ControlStatement {}

  /** {@code RESET name} or {@code SET name TO DEFAULT}, at any level; the span is the name's. */
  record Reset(Level level, String name, Span span) implements ControlStatement {}

  /** {@code SET name FROM CURRENT}, at any level; the span is the name's. */
  record KeepCurrent(Level level, String name, Span span) implements ControlStatement {}

  /** {@code SHOW name}, where the name may be {@code all}. */
  record Show(String name) implements ControlStatement {}

  /** {@code CREATE EXTENSION}. */
  record CreateExtension(String name, boolean ifNotExists, Optional<String> schema)
      implements ControlStatement {}

  /** {@code DROP EXTENSION}, of one extension. */
  record DropExtension(String name, boolean ifExists, boolean cascade)
      implements ControlStatement {}

  /** {@code LOAD}; the name is the library's, without a folder or a suffix. */
  record Load(String name) implements ControlStatement {}

  /**
   * CREATE TABLE or ALTER TABLE with {@code px_workers} among its options.
   *
   * @param table the parts of its name
   * @param values each value given, in order; RESET gives 0
   * @param edits what makes it a statement that PostgreSQL accepts, with all its other effects
   */
  record TableWorkers(
      Verb verb, List<String> table, boolean conditional, List<String> values, List<Edit> edits)
      implements ControlStatement {
    /** What the statement does to the table. */
    public enum Verb {
      CREATE,
      CREATE_TEMPORARY,
      ALTER
    }
  }

  /**
   * A statement that evaluates expressions.
   *
   * @param runsNow false if it only stores them, as PREPARE and CREATE VIEW do
   * @param settingsViews each place where a FROM list names {@code pg_settings}
   */
  record Query(boolean runsNow, List<SettingCall> calls, List<TableName> settingsViews)
      implements ControlStatement {}

  /** A call of {@code current_setting}, or of {@code set_config}, which has a value. */
  record SettingCall(Span span, Argument name, Optional<Argument> value) {}

  /** A table's name in a FROM list. */
  record TableName(Span span, boolean hasAlias) {}

  /** An argument of a call, seen through a cast to text. */
  sealed interface Argument {
    Span span();

    /** A string constant. */
    record Literal(Span span, String text) implements Argument {}

    /** {@code $number}. */
    record Parameter(Span span, int number) implements Argument {}

    /** Any other expression. */
    record Computed(Span span) implements Argument {}
  }
}
