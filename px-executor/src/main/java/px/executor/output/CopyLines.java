package px.executor.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.ValueBuffer;

/**
 * Writes lines of COPY's text and CSV formats. A value is printed in place, then mended if need be.
 */
final class CopyLines {
  private static final String CONTROLS = "\b\f\n\r\t\013";
  private static final String CONTROL_LETTERS = "bfnrtv";
  private static final CharMatcher IN_NUMBERS_AND_TIMES =
      CharMatcher.anyOf(" +-./:").or(CharMatcher.forPredicate(Character::isLetterOrDigit));
  private static final byte[] END_MARKER = {'\\', '.'};

  private final char delimiter;
  private final byte[] nullText;
  private final List<String> header;
  private final RowFormat.@Nullable CopyCsv csv;
  private final boolean[] forceQuote;

  /** Columns whose values never need mending. */
  private final boolean[] plain;

  private final boolean[] special = new boolean[256];
  private final ValueBuffer raw = new ValueBuffer();

  private CopyLines(
      char delimiter,
      String nullText,
      List<String> header,
      RowFormat.@Nullable CopyCsv csv,
      List<Type> types) {
    this.delimiter = delimiter;
    this.nullText = nullText.getBytes(UTF_8);
    this.header = header;
    this.csv = csv;
    this.forceQuote = new boolean[types.size()];
    this.plain = new boolean[types.size()];
    String specials = delimiter + (csv == null ? CONTROLS + '\\' : "\n\r" + csv.quote());
    specials.chars().forEach(character -> special[character] = true);
    if (csv != null) {
      csv.forceQuote().forEach(column -> forceQuote[column] = true);
    }
    boolean usual =
        !IN_NUMBERS_AND_TIMES.matchesAnyOf(specials)
            && (nullText.isEmpty() || nullText.startsWith("\\"));
    for (int column = 0; column < plain.length; column++) {
      Kind kind = types.get(column).kind();
      plain[column] = usual && !forceQuote[column] && !kind.isBytes() && kind != Kind.ENUM;
    }
  }

  /** Null for a format that has no lines. */
  static @Nullable CopyLines of(RowFormat format, List<Type> types) {
    return switch (format) {
      case RowFormat.CopyText text ->
          new CopyLines(text.delimiter(), text.nullText(), text.header(), null, types);
      case RowFormat.CopyCsv csv ->
          new CopyLines(csv.delimiter(), csv.nullText(), csv.header(), csv, types);
      case RowFormat.DataRows _, RowFormat.CopyBinary _ -> null;
    };
  }

  boolean hasHeader() {
    return !header.isEmpty();
  }

  void writeHeader(ValueBuffer out) {
    for (int column = 0; column < header.size(); column++) {
      out.repeat(delimiter, Math.min(column, 1));
      int start = out.length();
      out.put(header.get(column).getBytes(UTF_8));
      mend(start, false, out);
    }
    out.put('\n');
  }

  void writeRow(ValueWriter[] writers, Vector[] vectors, int row, ValueBuffer out) {
    for (int column = 0; column < writers.length; column++) {
      if (column > 0) {
        out.put(delimiter);
      }
      if (vectors[column].isNull(row)) {
        out.put(nullText);
      } else {
        int start = out.length();
        writers[column].write(vectors[column], row, out);
        if (!plain[column]) {
          mend(start, forceQuote[column], out);
        }
      }
    }
    out.put('\n');
  }

  private void mend(int start, boolean forced, ValueBuffer out) {
    if (!forced && !needsMending(out.array(), start, out.length())) {
      return;
    }
    raw.clear();
    raw.put(out.array(), start, out.length());
    out.truncate(start);
    if (csv == null) {
      escape(out);
    } else {
      quote(csv, out);
    }
  }

  private boolean needsMending(byte[] bytes, int start, int end) {
    boolean found = false;
    for (int at = start; at < end; at++) {
      found |= special[bytes[at] & 0xff];
    }
    if (found || csv == null) {
      return found;
    }
    return Arrays.equals(bytes, start, end, nullText, 0, nullText.length)
        || (forceQuote.length == 1 && Arrays.equals(bytes, start, end, END_MARKER, 0, 2));
  }

  private void escape(ValueBuffer out) {
    for (int at = 0; at < raw.length(); at++) {
      int value = raw.array()[at] & 0xff;
      if (special[value]) {
        int control = CONTROLS.indexOf(value);
        out.put('\\');
        out.put(control < 0 ? value : CONTROL_LETTERS.charAt(control));
      } else {
        out.put(value);
      }
    }
  }

  private void quote(RowFormat.CopyCsv format, ValueBuffer out) {
    out.put(format.quote());
    for (int at = 0; at < raw.length(); at++) {
      int value = raw.array()[at] & 0xff;
      if (value == format.quote() || value == format.escape()) {
        out.put(format.escape());
      }
      out.put(value);
    }
    out.put(format.quote());
  }
}
