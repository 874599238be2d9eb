package px.parser.lex;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import px.parser.lex.Token.Kind;

/**
 * Reads tokens one at a time, so a caller can stop after the first few. It never throws: bad text
 * becomes an {@link Kind#INVALID} token. Time is linear in the length of the text.
 */
public final class Lexer {
  private static final int MAX_NAME_BYTES = 63;
  private static final int MAX_RADIX_DIGITS = 256;
  private static final String OPERATOR_CHARACTERS = "+-*/<>=~!@#%^&|`?";
  private static final String NON_SQL_OPERATOR_CHARACTERS = "~!@#%^&|`?";

  private final String sql;
  private final boolean standardStrings;
  private int at;

  /** Signs before this offset were cut from the end of an operator; each stands alone. */
  private int loneSignsEnd;

  /**
   * Starts at the beginning of the text.
   *
   * @param standardStrings the session's {@code standard_conforming_strings}
   */
  public Lexer(String sql, boolean standardStrings) {
    this.sql = sql;
    this.standardStrings = standardStrings;
  }

  /** All the tokens of the text, without comments and without the end. */
  public static List<Token> tokens(String sql, boolean standardStrings) {
    Lexer lexer = new Lexer(sql, standardStrings);
    List<Token> tokens = new ArrayList<>();
    for (Token token = lexer.next(); token.kind() != Kind.END; token = lexer.next()) {
      tokens.add(token);
    }
    return tokens;
  }

  /** The next token that is not a comment; {@link Kind#END} for ever after the last. */
  public Token next() {
    Token token = nextOrComment();
    while (token.kind() == Kind.COMMENT) {
      token = nextOrComment();
    }
    return token;
  }

  /** The next token, which may be a comment. */
  public Token nextOrComment() {
    while (isSpace(peek(at))) {
      at++;
    }
    if (at >= sql.length()) {
      return new Token(Kind.END, sql.length(), sql.length(), "");
    }
    Token token = scan(sql.charAt(at), peek(at + 1));
    at = token.end();
    return token;
  }

  private Token scan(char first, char second) {
    if (isNameStart(first)) {
      return wordOrPrefixedString(first, second);
    }
    if (isDigit(first) || (first == '.' && isDigit(second))) {
      return number();
    }
    return switch (first) {
      case '\'' -> string(at, !standardStrings);
      case '"' -> quotedName(at, false);
      case '$' -> isDigit(second) ? parameter() : dollarString();
      case '-' -> second == '-' ? raw(Kind.COMMENT, lineEnd(at)) : operator();
      case '/' -> second == '*' ? blockComment() : operator();
      case ':' -> raw(Kind.SYMBOL, at + (second == ':' || second == '=' ? 2 : 1));
      case ',', '(', ')', '[', ']', ';', '.' -> raw(Kind.SYMBOL, at + 1);
      default -> OPERATOR_CHARACTERS.indexOf(first) >= 0 ? operator() : raw(Kind.INVALID, at + 1);
    };
  }

  private Token wordOrPrefixedString(char first, char second) {
    if (second == '\'') {
      return switch (first) {
        case 'e', 'E' -> string(at + 1, true);
        case 'b', 'B' -> bitString("b");
        case 'x', 'X' -> bitString("x");
        case 'n', 'N' -> new Token(Kind.WORD, at, at + 1, "nchar");
        default -> word();
      };
    }
    if (second == '&' && (first == 'u' || first == 'U')) {
      if (peek(at + 2) == '\'') {
        return withUnicodeEscapes(string(at + 2, false));
      }
      if (peek(at + 2) == '"') {
        return withUnicodeEscapes(quotedName(at + 2, true));
      }
    }
    return word();
  }

  private Token word() {
    int end = at + 1;
    while (isNamePart(peek(end))) {
      end++;
    }
    // PostgreSQL folds ASCII letters only.
    char[] folded = new char[end - at];
    for (int i = 0; i < folded.length; i++) {
      char c = sql.charAt(at + i);
      folded[i] = c >= 'A' && c <= 'Z' ? (char) (c + ('a' - 'A')) : c;
    }
    return new Token(Kind.WORD, at, end, truncate(new String(folded)));
  }

  private Token quotedName(int quote, boolean keepWhole) {
    int close = closingQuote(quote, '"', false);
    if (close < 0) {
      return raw(Kind.INVALID, sql.length());
    }
    String name = sql.substring(quote + 1, close).replace("\"\"", "\"");
    Kind kind = name.isEmpty() ? Kind.INVALID : Kind.QUOTED_NAME;
    return new Token(kind, at, close + 1, keepWhole ? name : truncate(name));
  }

  private Token string(int firstQuote, boolean backslashes) {
    List<String> pieces = new ArrayList<>(1);
    int close = firstQuote;
    for (int quote = firstQuote; quote >= 0; quote = continuation(close + 1)) {
      close = closingQuote(quote, '\'', backslashes);
      if (close < 0) {
        return raw(Kind.INVALID, sql.length());
      }
      pieces.add(sql.substring(quote + 1, close));
    }
    String value =
        backslashes ? Escapes.backslashes(pieces) : String.join("", pieces).replace("''", "'");
    return value == null
        ? raw(Kind.INVALID, close + 1)
        : new Token(Kind.STRING, at, close + 1, value);
  }

  private Token bitString(String base) {
    Token digits = string(at + 1, false);
    return digits.kind() == Kind.STRING
        ? new Token(Kind.BIT_STRING, at, digits.end(), base + digits.value())
        : digits;
  }

  private int closingQuote(int open, char quote, boolean backslashes) {
    int i = open + 1;
    while (i < sql.length()) {
      char c = sql.charAt(i);
      if (c == quote && peek(i + 1) != quote) {
        return i;
      }
      i += c == quote || (backslashes && c == '\\') ? 2 : 1;
    }
    return -1;
  }

  /** Strings with only blanks and a line break between them are one: the next quote, or -1. */
  private int continuation(int from) {
    boolean lineBreak = false;
    int i = from;
    while (isSpace(peek(i)) || sql.startsWith("--", i)) {
      lineBreak |= peek(i) == '\n' || peek(i) == '\r';
      i = peek(i) == '-' ? lineEnd(i) : i + 1;
    }
    return lineBreak && peek(i) == '\'' ? i : -1;
  }

  private Token withUnicodeEscapes(Token quoted) {
    if (quoted.kind() == Kind.INVALID) {
      return quoted;
    }
    int end = quoted.end();
    String escape = "\\";
    at = blanksEnd(end);
    if (isNameStart(peek(at)) && word().isWord("uescape")) {
      at = blanksEnd(word().end());
      if (peek(at) == '\'') {
        Token character = string(at, false);
        escape = character.value();
        end = character.end();
      }
    }
    at = quoted.start();
    String value = escape.length() == 1 ? Escapes.unicode(quoted.value(), escape.charAt(0)) : null;
    if (value == null) {
      return raw(Kind.INVALID, end);
    }
    return new Token(
        quoted.kind(), at, end, quoted.kind() == Kind.QUOTED_NAME ? truncate(value) : value);
  }

  private int blanksEnd(int from) {
    at = from;
    while (true) {
      if (isSpace(peek(at))) {
        at++;
      } else if (sql.startsWith("--", at)) {
        at = lineEnd(at);
      } else if (sql.startsWith("/*", at)) {
        at = blockComment().end();
      } else {
        return at;
      }
    }
  }

  private Token dollarString() {
    int tagEnd = at + 1;
    while (peek(tagEnd) != '$' && isNamePart(peek(tagEnd))) {
      tagEnd++;
    }
    if (peek(tagEnd) != '$') {
      return raw(Kind.INVALID, at + 1);
    }
    String delimiter = sql.substring(at, tagEnd + 1);
    int close = sql.indexOf(delimiter, tagEnd + 1);
    return close < 0
        ? raw(Kind.INVALID, sql.length())
        : new Token(Kind.STRING, at, close + delimiter.length(), sql.substring(tagEnd + 1, close));
  }

  private Token parameter() {
    int end = digitsEnd(at + 1, 10);
    return unlessJunkFollows(Kind.PARAMETER, end, digits(at + 1, end));
  }

  private Token number() {
    int radix = peek(at) == '0' ? radix(peek(at + 1)) : 10;
    if (radix != 10) {
      int end = digitsEnd(at + 2, radix);
      return end == at + 2 || end - at > MAX_RADIX_DIGITS
          ? raw(Kind.INVALID, end)
          : unlessJunkFollows(
              Kind.INTEGER, end, new BigInteger(digits(at + 2, end), radix).toString());
    }
    int wholeEnd = digitsEnd(at, 10);
    int end = wholeEnd;
    if (peek(end) == '.' && peek(end + 1) != '.') {
      end = digitsEnd(end + 1, 10);
    }
    if (peek(end) == 'e' || peek(end) == 'E') {
      int exponent = end + (peek(end + 1) == '+' || peek(end + 1) == '-' ? 2 : 1);
      end = isDigit(peek(exponent)) ? digitsEnd(exponent, 10) : end;
    }
    return unlessJunkFollows(end == wholeEnd ? Kind.INTEGER : Kind.DECIMAL, end, digits(at, end));
  }

  private static int radix(char prefix) {
    return switch (prefix) {
      case 'x', 'X' -> 16;
      case 'o', 'O' -> 8;
      case 'b', 'B' -> 2;
      default -> 10;
    };
  }

  private int digitsEnd(int from, int radix) {
    int end = from;
    while (isDigit(peek(end), radix) || (peek(end) == '_' && isDigit(peek(end + 1), radix))) {
      end++;
    }
    return end;
  }

  private String digits(int start, int end) {
    return sql.substring(start, end).replace("_", "");
  }

  private Token unlessJunkFollows(Kind kind, int end, String value) {
    return new Token(isNameStart(peek(end)) ? Kind.INVALID : kind, at, end, value);
  }

  private Token operator() {
    if (at < loneSignsEnd) {
      return raw(Kind.SYMBOL, at + 1);
    }
    boolean mayEndInSign = false;
    int end = at;
    do {
      mayEndInSign |= NON_SQL_OPERATOR_CHARACTERS.indexOf(peek(end)) >= 0;
      end++;
    } while (OPERATOR_CHARACTERS.indexOf(peek(end)) >= 0
        && !sql.startsWith("--", end)
        && !sql.startsWith("/*", end));
    // "a<-1" compares with minus one.
    loneSignsEnd = end;
    while (!mayEndInSign && end > at + 1 && (peek(end - 1) == '+' || peek(end - 1) == '-')) {
      end--;
    }
    String text = sql.substring(at, end);
    return new Token(Kind.SYMBOL, at, end, text.equals("!=") ? "<>" : text);
  }

  private Token blockComment() {
    int depth = 1;
    int i = at + 2;
    while (i < sql.length()) {
      if (sql.startsWith("/*", i)) {
        depth++;
        i += 2;
      } else if (sql.startsWith("*/", i)) {
        i += 2;
        if (--depth == 0) {
          return raw(Kind.COMMENT, i);
        }
      } else {
        i++;
      }
    }
    return raw(Kind.INVALID, sql.length());
  }

  private int lineEnd(int from) {
    int end = from;
    while (end < sql.length() && peek(end) != '\n' && peek(end) != '\r') {
      end++;
    }
    return end;
  }

  private Token raw(Kind kind, int end) {
    return new Token(kind, at, end, sql.substring(at, end));
  }

  private char peek(int index) {
    return index < sql.length() ? sql.charAt(index) : '\0';
  }

  /** The name as PostgreSQL keeps it: at most 63 bytes of UTF-8, cut between characters. */
  public static String truncate(String name) {
    if (name.length() * 3 <= MAX_NAME_BYTES) {
      return name;
    }
    int bytes = 0;
    int i = 0;
    while (i < name.length()) {
      int c = name.codePointAt(i);
      bytes += c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
      if (bytes > MAX_NAME_BYTES) {
        break;
      }
      i += Character.charCount(c);
    }
    return name.substring(0, i);
  }

  private static boolean isSpace(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private static boolean isDigit(char c, int radix) {
    return c < 0x80 && Character.digit(c, radix) >= 0;
  }

  private static boolean isNameStart(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c >= 0x80;
  }

  private static boolean isNamePart(char c) {
    return isNameStart(c) || isDigit(c) || c == '$';
  }
}
