package px.parser.lex;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes the escapes inside quotes. The result is null when an escape is malformed. */
final class Escapes {
  private final StringBuilder decoded = new StringBuilder();

  /** Octal and hexadecimal escapes give bytes, and several may make up one character. */
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  private Escapes() {}

  /** The value of {@code E'...'}, given the text between each pair of its quotes. */
  static @Nullable String backslashes(List<String> pieces) {
    Escapes escapes = new Escapes();
    for (String piece : pieces) {
      int at = 0;
      while (at < piece.length()) {
        char c = piece.charAt(at);
        if (c == '\\') {
          at = escapes.backslash(piece, at + 1);
          if (at < 0) {
            return null;
          }
        } else {
          escapes.text().append(c);
          at += c == '\'' ? 2 : 1;
        }
      }
    }
    return escapes.text().toString();
  }

  /** The value of {@code U&'...'} or {@code U&"..."}. */
  static @Nullable String unicode(String body, char escape) {
    Escapes escapes = new Escapes();
    int at = 0;
    while (at >= 0 && at < body.length()) {
      char c = body.charAt(at);
      char following = at + 1 < body.length() ? body.charAt(at + 1) : '\0';
      if (c != escape || following == escape) {
        escapes.text().append(c);
        at += c == escape ? 2 : 1;
      } else if (following == '+') {
        at = escapes.codePoint(body, at + 2, 6);
      } else {
        at = escapes.codePoint(body, at + 1, 4);
      }
    }
    return at < 0 ? null : escapes.text().toString();
  }

  /** Decodes what follows a backslash, and returns where it ends or -1. */
  private int backslash(String text, int at) {
    char c = text.charAt(at);
    if (c == 'u' || c == 'U') {
      return codePoint(text, at + 1, c == 'u' ? 4 : 8);
    }
    int radix = c == 'x' ? 16 : 8;
    int start = c == 'x' ? at + 1 : at;
    int end = digitsEnd(text, start, c == 'x' ? 2 : 3, radix);
    if (end > start) {
      bytes.write(Integer.parseInt(text, start, end, radix));
      return end;
    }
    int control = "bfnrt".indexOf(c);
    // \v is a vertical tab only since PostgreSQL 17, so no one reading of it is right.
    if (c == 'v') {
      return -1;
    }
    text().append(control < 0 ? c : "\b\f\n\r\t".charAt(control));
    return at + 1;
  }

  private int codePoint(String text, int start, int digits) {
    int end = start + digits;
    if (digitsEnd(text, start, digits, 16) != end) {
      return -1;
    }
    int value = HexFormat.fromHexDigits(text, start, end);
    if (value == 0 || !Character.isValidCodePoint(value)) {
      return -1;
    }
    text().appendCodePoint(value);
    return end;
  }

  private static int digitsEnd(String text, int start, int most, int radix) {
    int end = start;
    while (end < Math.min(text.length(), start + most)
        && text.charAt(end) < 0x80
        && Character.digit(text.charAt(end), radix) >= 0) {
      end++;
    }
    return end;
  }

  private StringBuilder text() {
    if (bytes.size() > 0) {
      decoded.append(bytes.toString(UTF_8));
      bytes.reset();
    }
    return decoded;
  }
}
