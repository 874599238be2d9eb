package px.executor.operator.aggregate;

import com.google.common.base.Ascii;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.executor.output.TextWriters;
import px.executor.output.ValueWriter;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.SessionSettings;
import px.plan.Type;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/**
 * {@code array_agg}, of the types that the engine prints, where the settings leave their text as it
 * usually is.
 */
final class ArrayAggregate implements OrderedAggregate {
  private static final String NULL = "NULL";
  private static final String NEED_QUOTES = "{},\"\\ \t\n\r\f\013";

  private final ValueWriter writer;
  private final ValueBuffer element = new ValueBuffer();
  private final ValueBuffer array = new ValueBuffer();

  ArrayAggregate(ValueWriter elements) {
    this.writer = elements;
  }

  /** How the type's values are written in an array; null if that is left to PostgreSQL. */
  static @Nullable ValueWriter elements(
      Type type, SessionSettings settings, Supplier<Zone> sessionZone) {
    TextWriters writers = TextWriters.under(settings);
    return type.kind() != Kind.OPAQUE && writers.isCanonical(type.kind())
        ? writers.of(type, sessionZone)
        : null;
  }

  @Override
  public boolean takesNulls() {
    return true;
  }

  @Override
  public void append(List<Vector> values, int[] order, int start, int end, VectorBuilder results) {
    array.clear();
    for (int at = start; at < end; at++) {
      array.put(at == start ? '{' : ',');
      if (values.getFirst().isNull(order[at])) {
        array.putAscii(NULL);
      } else {
        element.clear();
        writer.write(values.getFirst(), order[at], element);
        putElement(element.array(), element.length());
      }
    }
    array.put('}');
    results.appendBytes(array.array(), 0, array.length());
  }

  private void putElement(byte[] text, int length) {
    if (!needsQuotes(text, length)) {
      array.put(text, 0, length);
      return;
    }
    array.put('"');
    for (int i = 0; i < length; i++) {
      if (text[i] == '"' || text[i] == '\\') {
        array.put('\\');
      }
      array.put(text[i]);
    }
    array.put('"');
  }

  private static boolean needsQuotes(byte[] text, int length) {
    for (int i = 0; i < length; i++) {
      if (NEED_QUOTES.indexOf(text[i]) >= 0) {
        return true;
      }
    }
    return length == 0
        || (length == NULL.length()
            && Ascii.equalsIgnoreCase(
                new String(text, 0, length, StandardCharsets.ISO_8859_1), NULL));
  }
}
