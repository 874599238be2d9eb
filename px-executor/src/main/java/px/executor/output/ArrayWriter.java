package px.executor.output;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Constants;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Type;
import px.plan.value.ValueBuffer;

/** Makes an array's binary form from its text, such as {@code [0:1]={"a b",NULL}}. */
final class ArrayWriter implements ValueWriter {
  private static final int MAX_DIMENSIONS = 6;
  private static final Map<Integer, Integer> ELEMENT_OIDS =
      Map.ofEntries(
          Map.entry(199, 114),
          Map.entry(1000, 16),
          Map.entry(1001, 17),
          Map.entry(1003, 19),
          Map.entry(1005, 21),
          Map.entry(1007, 23),
          Map.entry(1009, 25),
          Map.entry(1014, 1042),
          Map.entry(1015, 1043),
          Map.entry(1016, 20),
          Map.entry(1021, 700),
          Map.entry(1022, 701),
          Map.entry(1115, 1114),
          Map.entry(1182, 1082),
          Map.entry(1183, 1083),
          Map.entry(1185, 1184),
          Map.entry(1187, 1186),
          Map.entry(1231, 1700),
          Map.entry(2951, 2950),
          Map.entry(3807, 3802));

  private final Type element;
  private final ValueWriter elementWriter;
  private final VectorBuilder elements;

  ArrayWriter(Type element, ValueWriter elementWriter) {
    this.element = element;
    this.elementWriter = elementWriter;
    this.elements = new VectorBuilder(element.kind());
  }

  /** Null unless it is a built-in array of a type that has a binary writer. */
  static @Nullable Type elementOf(Type array) {
    Integer oid = ELEMENT_OIDS.get(array.oid());
    return oid == null
        ? null
        : new Type(oid, Type.kindOf(oid), array.sqlName(), -1, null, List.of());
  }

  @Override
  public void write(Vector vector, int row, ValueBuffer out) {
    String text = vector.heap().text(vector.code(row));
    int body = text.indexOf('{');
    List<Integer> lowerBounds = new ArrayList<>();
    for (int at = 0; at < body - 1; at = text.indexOf(']', at) + 1) {
      lowerBounds.add(Integer.parseInt(text, at + 1, text.indexOf(':', at), 10));
    }
    elements.clear();
    int[] counts = new int[MAX_DIMENSIONS + 1];
    int dimensions = readElements(text, body, counts);
    out.putInt(dimensions);
    out.putInt(elements.vector().nulls() == null ? 0 : 1);
    out.putInt(element.oid());
    for (int d = 0; d < dimensions; d++) {
      out.putInt(counts[d + 1] / counts[d]);
      out.putInt(lowerBounds.isEmpty() ? 1 : lowerBounds.get(d));
    }
    for (int i = 0; i < elements.size(); i++) {
      BinaryWriters.writeField(elementWriter, elements.vector(), i, out);
    }
  }

  /** Counts the items at each depth of nesting, and returns the depth of the elements. */
  private int readElements(String text, int start, int[] counts) {
    int depth = 0;
    int dimensions = 0;
    int at = start;
    while (at < text.length()) {
      char next = text.charAt(at);
      if (next == '{') {
        counts[depth++]++;
        at++;
      } else if (next == '}' || next == ',') {
        depth -= next == '}' ? 1 : 0;
        at++;
      } else {
        dimensions = depth;
        counts[depth]++;
        at = next == '"' ? readQuoted(text, at + 1) : readBare(text, at);
      }
    }
    return dimensions;
  }

  private int readQuoted(String text, int start) {
    var value = new StringBuilder();
    int at = start;
    while (text.charAt(at) != '"') {
      at += text.charAt(at) == '\\' ? 1 : 0;
      value.append(text.charAt(at++));
    }
    Constants.append(element, value.toString(), elements);
    return at + 1;
  }

  private int readBare(String text, int start) {
    int end = start;
    while (text.charAt(end) != ',' && text.charAt(end) != '}') {
      end++;
    }
    String value = text.substring(start, end);
    Constants.append(element, value.equals("NULL") ? null : value, elements);
    return end;
  }
}
