package px.executor.output;

import px.catalog.Unsupported;
import px.executor.vector.Vector;
import px.plan.Type;
import px.plan.value.NumericForms;
import px.plan.value.ValueBuffer;

/** PostgreSQL's send functions. */
public final class BinaryWriters {
  private static final int JSON = 114;
  private static final int JSONB = 3802;
  private static final int JSONB_VERSION = 1;

  private BinaryWriters() {}

  /**
   * The writer of a type's binary form.
   *
   * @param printed how the opaque values were printed, since their binary form is made from that
   * @throws Unsupported for an opaque type other than JSON and arrays of the common types
   */
  public static ValueWriter of(Type type, TextWriters printed) {
    return switch (type.kind()) {
      case BOOL -> (v, row, out) -> out.put(v.code(row));
      case INT2 -> (v, row, out) -> out.putShort(v.code(row));
      case INT4, DATE -> (v, row, out) -> out.putInt(v.code(row));
      case INT8, FLOAT8, TIME, TIMESTAMP, TIMESTAMPTZ ->
          (v, row, out) -> out.putLong(v.words()[row]);
      case FLOAT4 -> (v, row, out) -> out.putInt(Float.floatToRawIntBits((float) v.asDouble(row)));
      case NUMERIC -> BinaryWriters::writeNumeric;
      case TEXT, BPCHAR, INTERVAL, UUID, BYTEA -> TextWriters::writeEntry;
      case ENUM -> TextWriters.labels(type);
      case OPAQUE -> ofOpaque(type, printed);
    };
  }

  private static ValueWriter ofOpaque(Type type, TextWriters printed) {
    if (type.oid() == JSON) {
      return TextWriters::writeEntry;
    }
    if (type.oid() == JSONB) {
      return (v, row, out) -> {
        out.put(JSONB_VERSION);
        TextWriters.writeEntry(v, row, out);
      };
    }
    Type element = ArrayWriter.elementOf(type);
    if (element == null || !printed.isCanonical(element.kind())) {
      throw new Unsupported("px cannot send " + type.sqlName() + " in binary format");
    }
    return new ArrayWriter(element, of(element, printed));
  }

  private static void writeNumeric(Vector vector, int row, ValueBuffer out) {
    if (vector.isCoded()) {
      NumericForms.writeBinary(vector.numeric(row), out);
    } else {
      NumericForms.writeBinary(TextWriters.shownDigits(vector, row), vector.displayScale(row), out);
    }
  }

  /** Writes a value behind its length, or the length -1 for NULL. */
  static void writeField(ValueWriter writer, Vector vector, int row, ValueBuffer out) {
    if (vector.isNull(row)) {
      out.putInt(-1);
    } else {
      int start = out.extend(Integer.BYTES);
      writer.write(vector, row, out);
      out.setInt(start, out.length() - start - Integer.BYTES);
    }
  }
}
