package px.executor.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.Supplier;
import px.catalog.Unsupported;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.SessionSettings;
import px.plan.Type;
import px.plan.value.DateStyle;
import px.plan.value.Digits;
import px.plan.value.FloatText;
import px.plan.value.Interval;
import px.plan.value.IntervalStyle;
import px.plan.value.NumericForms;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/** PostgreSQL's output functions, under the settings that change what they print. */
public record TextWriters(
    DateStyle dateStyle,
    IntervalStyle intervalStyle,
    int extraFloatDigits,
    boolean hexBytes,
    boolean infiniteIntervals) {
  /** The settings under which constants are written. */
  public static final TextWriters CANONICAL =
      new TextWriters(DateStyle.ISO, IntervalStyle.POSTGRES, 1, true, true);

  public static TextWriters under(SessionSettings settings) {
    return new TextWriters(
        DateStyle.of(settings.get("DateStyle")),
        IntervalStyle.of(settings.get("IntervalStyle")),
        Integer.parseInt(settings.get("extra_float_digits")),
        settings.get("bytea_output").equals("hex"),
        settings.majorVersion() >= 17);
  }

  public boolean canWrite(Type type) {
    return type.kind() != Kind.TIMESTAMPTZ || dateStyle.printsZones();
  }

  /** Whether values of the kind print as constants do, but for the time zone. */
  public boolean isCanonical(Kind kind) {
    return switch (kind) {
      case FLOAT4, FLOAT8 -> extraFloatDigits > 0;
      case DATE, TIMESTAMP, TIMESTAMPTZ -> dateStyle.layout() == DateStyle.Layout.ISO;
      case INTERVAL -> intervalStyle == IntervalStyle.POSTGRES;
      case BYTEA -> hexBytes;
      default -> true;
    };
  }

  void require(Type type) {
    if (!canWrite(type)) {
      throw new Unsupported("px prints timestamptz only when DateStyle is ISO");
    }
  }

  public ValueWriter of(Type type, Supplier<Zone> sessionZone) {
    require(type);
    return switch (type.kind()) {
      case BOOL -> (v, row, out) -> out.put(v.words()[row] != 0 ? 't' : 'f');
      case INT2, INT4, INT8 -> (v, row, out) -> out.putDecimal(v.words()[row]);
      case FLOAT4 ->
          (v, row, out) -> FloatText.writeReal((float) v.asDouble(row), extraFloatDigits, out);
      case FLOAT8 -> (v, row, out) -> FloatText.writeDouble(v.asDouble(row), extraFloatDigits, out);
      case NUMERIC -> TextWriters::writeNumeric;
      case TEXT, BPCHAR, OPAQUE -> TextWriters::writeEntry;
      case DATE -> (v, row, out) -> dateStyle.writeDate(v.words()[row], out);
      case TIME -> (v, row, out) -> DateStyle.writeTime(v.words()[row], out);
      case TIMESTAMP -> (v, row, out) -> dateStyle.writeTimestamp(v.words()[row], out);
      case TIMESTAMPTZ -> {
        Zone zone = sessionZone.get();
        yield (v, row, out) -> DateStyle.writeInstant(v.words()[row], zone, out);
      }
      case INTERVAL -> this::writeInterval;
      case UUID -> TextWriters::writeUuid;
      case BYTEA -> hexBytes ? TextWriters::writeHex : TextWriters::writeEscaped;
      case ENUM -> labels(type);
    };
  }

  private void writeInterval(Vector vector, int row, ValueBuffer out) {
    Interval value = Interval.read(vector.heap().bytes(), vector.heap().start(vector.code(row)));
    if (infiniteIntervals) {
      intervalStyle.write(value, out);
    } else {
      intervalStyle.writeFinite(value, out);
    }
  }

  static ValueWriter labels(Type type) {
    List<byte[]> labels = type.labels().stream().map(label -> label.getBytes(UTF_8)).toList();
    return (v, row, out) -> out.put(labels.get(v.code(row)));
  }

  static void writeEntry(Vector vector, int row, ValueBuffer out) {
    Heap heap = vector.heap();
    int code = vector.code(row);
    out.put(heap.bytes(), heap.start(code), heap.end(code));
  }

  /** A compact numeric at the scale that it shows. */
  static long shownDigits(Vector vector, int row) {
    int hidden = vector.scale() - vector.displayScale(row);
    return hidden == 0 ? vector.words()[row] : vector.words()[row] / Digits.powerOfTen(hidden);
  }

  private static void writeNumeric(Vector vector, int row, ValueBuffer out) {
    if (vector.isCoded()) {
      NumericForms.writeText(vector.numeric(row), out);
    } else {
      NumericForms.writeText(shownDigits(vector, row), vector.displayScale(row), out);
    }
  }

  private static void writeUuid(Vector vector, int row, ValueBuffer out) {
    byte[] bytes = vector.heap().bytes();
    int start = vector.heap().start(vector.code(row));
    out.putHex(bytes, start, start + 4);
    for (int at = 4; at <= 10; at += 2) {
      out.put('-');
      out.putHex(bytes, start + at, start + at + 2);
    }
    out.putHex(bytes, start + 12, start + 16);
  }

  private static void writeHex(Vector vector, int row, ValueBuffer out) {
    Heap heap = vector.heap();
    out.putAscii("\\x");
    out.putHex(heap.bytes(), heap.start(vector.code(row)), heap.end(vector.code(row)));
  }

  private static void writeEscaped(Vector vector, int row, ValueBuffer out) {
    Heap heap = vector.heap();
    for (int at = heap.start(vector.code(row)); at < heap.end(vector.code(row)); at++) {
      int value = heap.bytes()[at] & 0xff;
      if (value == '\\') {
        out.repeat('\\', 2);
      } else if (value < ' ' || value > '~') {
        out.put('\\');
        out.putDigits((value >> 6) * 100L + (value >> 3 & 7) * 10L + (value & 7), 3);
      } else {
        out.put(value);
      }
    }
  }
}
