package px.parser.command;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import px.parser.lex.Splitter.Span;
import px.parser.lex.Token;
import px.parser.lex.Token.Kind;

/** A position in some tokens. Each {@code take} moves on only if it finds what it looks for. */
final class Cursor {
  private static final Token END = new Token(Kind.END, 0, 0, "");

  private final List<Token> tokens;
  private int at;

  Cursor(List<Token> tokens) {
    this.tokens = tokens;
  }

  Token peek() {
    return peek(0);
  }

  Token peek(int ahead) {
    return at + ahead >= 0 && at + ahead < tokens.size() ? tokens.get(at + ahead) : END;
  }

  Token next() {
    Token token = peek();
    at = Math.min(at + 1, tokens.size());
    return token;
  }

  boolean atEnd() {
    return at >= tokens.size();
  }

  boolean take(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!peek(i).isWord(words[i])) {
        return false;
      }
    }
    at += words.length;
    return true;
  }

  boolean takeAny(String... words) {
    return List.of(words).stream().anyMatch(this::take);
  }

  boolean takeSymbol(String symbol) {
    boolean found = peek().isSymbol(symbol);
    at += found ? 1 : 0;
    return found;
  }

  /** The parts of a dotted name; none if there is no name here. */
  List<String> takeName() {
    var parts = new ArrayList<String>();
    if (peek().isName()) {
      parts.add(next().value());
      while (peek().isSymbol(".") && peek(1).isName()) {
        next();
        parts.add(next().value());
      }
    }
    return parts;
  }

  /** The text of a value as SET and table options take it: a word, a string or a signed number. */
  Optional<String> takeValue() {
    boolean signed = peek().isSymbol("-") || peek().isSymbol("+");
    Kind kind = peek(signed ? 1 : 0).kind();
    if (kind == Kind.INTEGER || kind == Kind.DECIMAL) {
      String sign = signed && next().isSymbol("-") ? "-" : "";
      String digits = next().value();
      // SQL has no octal numbers, but the text of a setting does.
      return Optional.of(sign + digits.replaceFirst("^0+(?=[0-9])", ""));
    }
    return peek().isName() || peek().kind() == Kind.STRING
        ? Optional.of(next().value())
        : Optional.empty();
  }

  /** The items of a parenthesized list, or nothing if there is none or it never closes. */
  Optional<List<List<Token>>> takeList() {
    if (!takeSymbol("(")) {
      return Optional.empty();
    }
    var items = new ArrayList<List<Token>>();
    int itemStart = at;
    for (int depth = 1; !atEnd(); ) {
      Token token = next();
      depth += token.isSymbol("(") || token.isSymbol("[") ? 1 : 0;
      depth -= token.isSymbol(")") || token.isSymbol("]") ? 1 : 0;
      if (depth == 0 || (depth == 1 && token.isSymbol(","))) {
        items.add(tokens.subList(itemStart, at - 1));
        itemStart = at;
      }
      if (depth == 0) {
        return items.stream().anyMatch(List::isEmpty) ? Optional.empty() : Optional.of(items);
      }
    }
    return Optional.empty();
  }

  /** From the start of a token to the end of the last one taken. */
  Span since(Token first) {
    return new Span(first.start(), peek(-1).end());
  }

  static Span spanOf(List<Token> tokens) {
    return new Span(tokens.getFirst().start(), tokens.getLast().end());
  }
}
