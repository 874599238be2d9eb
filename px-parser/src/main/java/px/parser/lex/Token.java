package px.parser.lex;

/**
 * One token, at {@code [start, end)} in the text, counted in Java characters.
 *
 * @param value what the token means; each {@link Kind} says what that is
 */
public record Token(Kind kind, int start, int end, String value) {
  /** The classes of tokens. */
  public enum Kind {
    /** A keyword or an unquoted name, folded to lower case and cut to 63 bytes. */
    WORD,
    /** A name in double quotes, unescaped and cut to 63 bytes. */
    QUOTED_NAME,
    /** A string in any form of quoting, unescaped. */
    STRING,
    /** A bit string as the input function takes it: {@code b} or {@code x}, then the digits. */
    BIT_STRING,
    /** A whole number, as decimal digits whatever its base. */
    INTEGER,
    /** A number with a point or an exponent. */
    DECIMAL,
    /** {@code $n}; the value is the digits. */
    PARAMETER,
    /** An operator or punctuation. {@code !=} has the value {@code <>}. */
    SYMBOL,
    /** A comment, with its delimiters. */
    COMMENT,
    /** Text that PostgreSQL would reject, such as a string that never ends. */
    INVALID,
    /** The end of the text. */
    END
  }

  /** Whether this is the unquoted word, given in lower case. */
  public boolean isWord(String word) {
    return kind == Kind.WORD && value.equals(word);
  }

  public boolean isSymbol(String symbol) {
    return kind == Kind.SYMBOL && value.equals(symbol);
  }

  /** Whether this is a word or a quoted name. */
  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }
}
