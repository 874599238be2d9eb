package px.executor.vector;

import org.jspecify.annotations.Nullable;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.Literals;
import px.plan.value.Numeric;

/** Reads the text of an {@link Expr.Const} into a vector. */
public final class Constants {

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
}
