package px.parser.lex;

import java.util.ArrayList;
import java.util.List;
import px.parser.lex.Token.Kind;

/**
 * Finds the statements of a Query message. A semicolon ends one unless it is inside parentheses (a
 * rule's actions) or a {@code BEGIN ATOMIC} body.
 */
public final class Splitter {
  /**
   * A statement at {@code [start, end)}: all the text between two separators, so it keeps its
   * comments and has no closing semicolon.
   */
  public record Span(int start, int end) {
    public String of(String sql) {
      return sql.substring(start, end);
    }
  }

  /** How much of {@code CREATE [OR REPLACE] FUNCTION} the current statement has begun with. */
  private enum Opening {
    NOTHING_YET,
    CREATE,
    ROUTINE,
    OTHER
  }

  private Opening opening = Opening.NOTHING_YET;
  private int parentheses;
  private int bodies;
  private boolean afterBegin;

  private Splitter() {}

  /** The statements in order. Empty ones are left out, as PostgreSQL ignores them. */
  public static List<Span> split(String sql, boolean standardStrings) {
    Lexer lexer = new Lexer(sql, standardStrings);
    Splitter state = new Splitter();
    List<Span> spans = new ArrayList<>();
    int start = 0;
    boolean empty = true;
    while (true) {
      Token token = lexer.next();
      if (token.kind() != Kind.END && !state.endsStatement(token)) {
        empty = false;
        continue;
      }
      if (!empty) {
        spans.add(new Span(start, token.start()));
      }
      if (token.kind() == Kind.END) {
        return spans;
      }
      start = token.end();
      empty = true;
    }
  }

  private boolean endsStatement(Token token) {
    boolean opensBody = afterBegin && token.isWord("atomic");
    afterBegin = opening == Opening.ROUTINE && parentheses == 0 && token.isWord("begin");
    if (opensBody) {
      bodies++;
      opening = Opening.NOTHING_YET;
      return false;
    }
    if (token.isSymbol(";") && parentheses == 0) {
      opening = Opening.NOTHING_YET;
      return bodies == 0;
    }
    if (token.isSymbol("(")) {
      parentheses++;
    } else if (token.isSymbol(")") && parentheses > 0) {
      parentheses--;
    } else if (bodies > 0 && opening == Opening.NOTHING_YET && token.isWord("end")) {
      // Only a body's own END stands where a statement would begin; that of a CASE never does.
      bodies--;
    }
    opening = advance(token);
    return false;
  }

  private Opening advance(Token token) {
    return switch (opening) {
      case NOTHING_YET -> token.isWord("create") ? Opening.CREATE : Opening.OTHER;
      case CREATE -> {
        if (token.isWord("function") || token.isWord("procedure")) {
          yield Opening.ROUTINE;
        }
        yield token.isWord("or") || token.isWord("replace") ? Opening.CREATE : Opening.OTHER;
      }
      case ROUTINE, OTHER -> opening;
    };
  }
}
