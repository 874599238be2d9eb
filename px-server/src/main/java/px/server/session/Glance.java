package px.server.session;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.List;

/**
 * What one quick pass over a message's SQL shows. It decides only whether px looks closer, so it
 * may err towards a closer look, and it never judges whether the SQL is valid.
 *
 * @param shape a hash of the text without its literals, spacing, letter case and plain comments
 */
public record Glance(int traits, long shape) {
  /** Something that at least one statement of the text does. */
  public enum Trait {
    /** Is a SELECT or wraps one: EXPLAIN, COPY (...), EXECUTE. */
    QUERY,
    /** May read a table. */
    READS,
    HINT,
    /** Holds a name that {@link Control} may know. */
    PX_NAME,
    /** Has a statement before it. */
    SEVERAL,
    /** Uses {@code $n}. */
    PARAMETER,
    /** May change one of px's settings. */
    SETS,
    /** Begins or ends a transaction or a savepoint. */
    TRANSACTION,
    ROLLBACK,
    COPY,
    /** FETCH or MOVE. */
    CURSOR,
    PREPARE,
    EXECUTE,
    DEALLOCATE,
    /** RESET ALL or DISCARD ALL. */
    RESET_ALL,
    /** Creates, alters or drops a database. */
    DATABASE;

    @SuppressWarnings("EnumOrdinal") // The bits never leave the process.
    private final int bit = 1 << ordinal();
  }

  /** For text too long to look at. Waiting for a COPY that does not come does no harm. */
  static final Glance UNREAD = new Glance(Trait.COPY.bit, 0);

  public boolean has(Trait trait) {
    return (traits & trait.bit) != 0;
  }

  /** {@code backslashEscapes} is true when standard_conforming_strings is off. */
  public static Glance at(byte[] sql, boolean backslashEscapes) {
    return new Scan(sql, backslashEscapes).run();
  }

  private static final class Scan {
    /** The names of {@link Control#recognize}. Each has an underscore, which is what is sought. */
    private static final List<String> PX_NAMES =
        List.of(
            "polar_", "px_workers", "pg_hint_plan", "set_config", "current_setting", "pg_settings");

    private static final long PRIME = 0x100000001b3L;

    private final byte[] sql;
    private final boolean backslashEscapes;
    private int at;
    private int traits;
    private long shape;

    /** Of the current statement: how many tokens, where it began, and what it has had. */
    private int tokens;

    private int start;
    private boolean from;
    private boolean parenthesis;
    private boolean earlierStatement;

    Scan(byte[] sql, boolean backslashEscapes) {
      this.sql = sql;
      this.backslashEscapes = backslashEscapes;
    }

    Glance run() {
      while (at < sql.length) {
        byte c = sql[at];
        if (c >= 0 && c <= ' ') {
          at++;
        } else if (c == '-' && peek(1) == '-') {
          skipLineComment();
        } else if (c == '/' && peek(1) == '*') {
          skipBlockComment();
        } else if (c == ';') {
          endStatement();
          at++;
        } else {
          token(c);
        }
      }
      endStatement();
      findPxNames();
      return new Glance(traits, shape);
    }

    private void token(byte c) {
      if (tokens++ == 0) {
        start = at;
        add(earlierStatement, Trait.SEVERAL);
      }
      if (isLetter(c)) {
        word();
      } else if (isDigit(c)) {
        while (isDigit(peek(0)) || peek(0) == '.') {
          at++;
        }
        mix('0');
      } else if (c == '\'') {
        skipString(backslashEscapes);
      } else if (c == '"') {
        do {
          mix(sql[at++]);
        } while (at < sql.length && sql[at] != '"');
        at++;
      } else if (c == '$') {
        dollar();
      } else {
        parenthesis |= c == '(';
        if (c == '(' && tokens == 2 && isWord(start, "copy")) {
          add(Trait.QUERY, Trait.READS);
        }
        mix(sql[at++]);
      }
    }

    private void word() {
      int first = at;
      while (isWordPart(peek(0))) {
        mix(sql[at++] | 0x20);
      }
      mix(' ');
      if (at - first == 1 && (sql[first] | 0x20) == 'e' && peek(0) == '\'') {
        skipString(true);
      } else if (isWord(first, "from") || isWord(first, "table")) {
        from = true;
      } else if (isWord(first, "execute") && isWord(start, "explain")) {
        add(Trait.EXECUTE);
      } else if (tokens == 2 && isWord(first, "all")) {
        add(isWord(start, "show"), Trait.PX_NAME);
        add(isWord(start, "reset") || isWord(start, "discard"), Trait.RESET_ALL);
      } else if (tokens == 2 && isWord(first, "database")) {
        add(Trait.DATABASE);
      }
    }

    private void endStatement() {
      if (tokens > 0) {
        classify();
        earlierStatement = true;
        mix(';');
      }
      tokens = 0;
      from = false;
      parenthesis = false;
    }

    private void classify() {
      switch (firstWord()) {
        case "select", "with", "values", "table", "" -> {
          add(Trait.QUERY);
          add(from, Trait.READS);
          add(!from && parenthesis, Trait.SETS); // Calls a function, perhaps for its effect.
        }
        case "explain" -> add(Trait.QUERY, Trait.READS);
        case "execute" -> add(Trait.QUERY, Trait.READS, Trait.EXECUTE);
        case "copy" -> add(Trait.COPY);
        case "begin", "start", "commit", "end", "savepoint", "release" -> add(Trait.TRANSACTION);
        case "rollback", "abort" -> add(Trait.TRANSACTION, Trait.ROLLBACK);
        case "reset", "discard", "do", "call" -> add(Trait.SETS);
        case "fetch", "move" -> add(Trait.CURSOR);
        case "prepare" -> add(Trait.PREPARE);
        case "deallocate" -> add(Trait.DEALLOCATE);
        default -> {}
      }
    }

    private String firstWord() {
      byte[] word = new byte["deallocate".length() + 1];
      int length = 0;
      while (length < word.length && start + length < sql.length && isLetter(sql[start + length])) {
        word[length] = (byte) (sql[start + length] | 0x20);
        length++;
      }
      return new String(word, 0, length, US_ASCII);
    }

    private void findPxNames() {
      for (int i = 0; i < sql.length; i++) {
        if (sql[i] == '_') {
          for (String name : PX_NAMES) {
            if (startsWith(i - name.indexOf('_'), name)) {
              add(Trait.PX_NAME);
              add(!name.equals("current_setting"), Trait.SETS);
            }
          }
        }
      }
    }

    private void skipLineComment() {
      while (at < sql.length && sql[at] != '\n' && sql[at] != '\r') {
        at++;
      }
    }

    private void skipBlockComment() {
      int first = at;
      int depth = 0;
      do {
        if (peek(0) == '/' && peek(1) == '*') {
          depth++;
          at++;
        } else if (peek(0) == '*' && peek(1) == '/') {
          depth--;
          at++;
        }
        at++;
      } while (depth > 0 && at < sql.length);
      if (startsWith(first, "/*+")) {
        add(Trait.HINT);
        mix(Arrays.hashCode(Arrays.copyOfRange(sql, first, at)));
      }
    }

    private void skipString(boolean escapes) {
      at++;
      while (at < sql.length && (sql[at] != '\'' || peek(1) == '\'')) {
        at += sql[at] == '\'' || (escapes && sql[at] == '\\') ? 2 : 1;
      }
      at++;
      mix('\'');
    }

    /** A parameter, or a string between two equal tags. */
    private void dollar() {
      int tag = at++;
      mix('$');
      if (isDigit(peek(0))) {
        add(Trait.PARAMETER);
        return;
      }
      while (isLetter(peek(0)) || isDigit(peek(0))) {
        at++;
      }
      if (peek(0) == '$') {
        int length = ++at - tag;
        while (at < sql.length && !repeats(tag, length)) {
          at++;
        }
        at += length;
      }
    }

    private boolean repeats(int tag, int length) {
      int i = 0;
      while (i < length && peek(i) == sql[tag + i]) {
        i++;
      }
      return i == length;
    }

    private boolean isWord(int index, String word) {
      int end = index + word.length();
      return startsWith(index, word) && (end == sql.length || !isWordPart(sql[end]));
    }

    private boolean startsWith(int index, String lowerCase) {
      if (index < 0 || index + lowerCase.length() > sql.length) {
        return false;
      }
      for (int i = 0; i < lowerCase.length(); i++) {
        if ((sql[index + i] | 0x20) != (lowerCase.charAt(i) | 0x20)) {
          return false;
        }
      }
      return true;
    }

    private byte peek(int ahead) {
      return at + ahead < sql.length ? sql[at + ahead] : 0;
    }

    private void mix(int value) {
      shape = (shape ^ value) * PRIME;
    }

    private void add(boolean found, Trait trait) {
      traits |= found ? trait.bit : 0;
    }

    private void add(Trait... found) {
      for (Trait trait : found) {
        traits |= trait.bit;
      }
    }

    private static boolean isWordPart(byte c) {
      return isLetter(c) || isDigit(c) || c == '$';
    }

    private static boolean isLetter(byte c) {
      return c < 0 || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    }

    private static boolean isDigit(byte c) {
      return c >= '0' && c <= '9';
    }
  }
}
