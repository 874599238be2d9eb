package px.executor.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.Literals;
import px.plan.value.Numeric;
import px.plan.value.NumericForms;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/** Converts between the text of {@link Expr.Const} and values in vectors or on the wire. */
public final class Constants {
  private static final int NAME_OID = 19;
  private static final Pattern PLAIN_NUMBER = Pattern.compile("-?\\d{1,500}(\\.\\d{1,500})?");
  private static final Pattern PLAIN_UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Constants() {}

  public static void append(Type type, @Nullable String text, VectorBuilder out) {
    if (text == null) {
      out.appendNull();
    } else if (type.kind() == Kind.NUMERIC) {
      out.appendNumeric(Numeric.parse(text));
    } else if (type.kind().isBytes()) {
      byte[] bytes = Literals.bytes(type.kind(), text);
      out.appendBytes(bytes, 0, bytes.length);
    } else {
      out.appendWord(Literals.word(type, text));
    }
  }

  /** A vector of that one row. */
  public static Vector toVector(Expr.Const constant) {
    var builder = new VectorBuilder(constant.type().kind());
    append(constant.type(), constant.text(), builder);
    return builder.build();
  }

  public static Expr.Const fromVector(Type type, Vector vector, int row) {
    if (vector.isNull(row)) {
      return new Expr.Const(type, null);
    }
    var text = new ValueBuffer();
    TextWriters.CANONICAL.of(type, () -> Zone.UTC).write(vector, row, text);
    return new Expr.Const(type, text.toString());
  }

  /** From a result field: in binary format, but in text format if the type is opaque. */
  public static Expr.Const fromServer(Type type, byte @Nullable [] field) {
    if (field == null) {
      return new Expr.Const(type, null);
    }
    var builder = new VectorBuilder(type.kind());
    new ValueReader(type).read(field, 0, field.length, builder);
    return fromVector(type, builder.vector(), 0);
  }

  /**
   * From a parameter that the server has accepted. Empty if it is not in a form whose meaning is
   * certain; the server can then be asked to send it back.
   */
  public static Optional<Expr.Const> fromClient(
      Type type, byte @Nullable [] value, boolean binary) {
    if (value == null) {
      return Optional.of(new Expr.Const(type, null));
    }
    if (type.kind() == Kind.OPAQUE || type.oid() == NAME_OID || type.typmod() >= 0) {
      return Optional.empty();
    }
    if (type.kind().isText() || (binary && type.kind() != Kind.NUMERIC)) {
      return Optional.of(fromServer(type, value));
    }
    if (binary) {
      // A client's numeric may have digits past its scale, which only the general reader drops.
      return Optional.of(new Expr.Const(type, NumericForms.read(value, 0).toString()));
    }
    String text = new String(value, UTF_8);
    try {
      return isPlain(type.kind(), text)
          ? Optional.of(fromVector(type, toVector(new Expr.Const(type, text)), 0))
          : Optional.empty();
    } catch (Unsupported _) {
      return Optional.empty();
    }
  }

  /** Whether {@link Literals} either reads the text as the server does, or refuses it. */
  private static boolean isPlain(Kind kind, String text) {
    return switch (kind) {
      case BOOL -> text.matches("t|f|true|false");
      case INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC -> PLAIN_NUMBER.matcher(text).matches();
      case UUID -> PLAIN_UUID.matcher(text).matches();
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ, ENUM -> true;
      case TEXT, BPCHAR, INTERVAL, BYTEA, OPAQUE -> false;
    };
  }
}
