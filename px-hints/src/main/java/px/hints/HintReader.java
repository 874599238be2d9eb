package px.hints;

import java.util.ArrayList;
import java.util.List;

/** Cuts the inside of a hint comment into keywords and their nested arguments. */
final class HintReader {
  private static final int MAX_DEPTH = 64;

  private final String text;
  private int position;

  HintReader(String text) {
    this.text = text;
  }

  /** A word, or a parenthesized list. */
  sealed interface Argument {}

  record Word(String text) implements Argument {}

  record Group(List<Argument> members) implements Argument {}

  /** The text cannot be read past {@code position}. */
  static final class Malformed extends Exception {
    private static final long serialVersionUID = 1L;

    final int position;
    final String detail;

    Malformed(int position, String detail) {
      super(detail, null, false, false);
      this.position = position;
      this.detail = detail;
    }
  }

  int position() {
    return position;
  }

  /** Skips white space, and tells whether anything is left. */
  boolean hasMore() {
    while (position < text.length() && isSpace(text.charAt(position))) {
      position++;
    }
    return position < text.length();
  }

  String keyword() {
    return readUntil("(");
  }

  List<Argument> arguments() throws Malformed {
    if (!hasMore() || text.charAt(position) != '(') {
      throw new Malformed(position, "Opening parenthesis is necessary.");
    }
    return group(1).members();
  }

  private Group group(int depth) throws Malformed {
    if (depth > MAX_DEPTH) {
      throw new Malformed(position, "Parentheses nest more than " + MAX_DEPTH + " deep.");
    }
    position++;
    var members = new ArrayList<Argument>();
    while (hasMore()) {
      switch (text.charAt(position)) {
        case ')' -> {
          position++;
          return new Group(members);
        }
        case '(' -> members.add(group(depth + 1));
        case '"' -> members.add(quoted());
        default -> members.add(new Word(readUntil("()\"")));
      }
    }
    throw new Malformed(position, "Closing parenthesis is necessary.");
  }

  private Word quoted() throws Malformed {
    var word = new StringBuilder();
    do {
      int close = text.indexOf('"', position + 1);
      if (close < 0) {
        throw new Malformed(text.length(), "Unterminated quoted string.");
      }
      word.append(text, position + 1, close + 1);
      position = close + 1;
    } while (text.startsWith("\"", position));
    if (word.length() == 1) {
      throw new Malformed(position, "Zero-length delimited string.");
    }
    return new Word(word.substring(0, word.length() - 1));
  }

  private String readUntil(String stops) {
    int start = position;
    while (position < text.length()
        && !isSpace(text.charAt(position))
        && stops.indexOf(text.charAt(position)) < 0) {
      position++;
    }
    return text.substring(start, position);
  }

  private static boolean isSpace(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }
}
