package px.optimizer.bind;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.DateStyle;
import px.plan.value.FloatText;
import px.plan.value.Interval;
import px.plan.value.IntervalStyle;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;
import tools.jackson.databind.json.JsonMapper;

/**
 * Gets a value from the client's backend in the one form that {@link Expr.Const} has. Types whose
 * text depends on the client's settings come as their binary form, in hexadecimal.
 */
final class ConstantForms {
  private static final Map<Kind, String> SEND_FUNCTIONS =
      Map.of(
          Kind.FLOAT4, "float4send",
          Kind.FLOAT8, "float8send",
          Kind.DATE, "date_send",
          Kind.TIMESTAMP, "timestamp_send",
          Kind.TIMESTAMPTZ, "timestamptz_send",
          Kind.INTERVAL, "interval_send",
          Kind.BYTEA, "byteasend");

  private ConstantForms() {}

  /** An entry of a select list. */
  static String ask(String value, Type type) {
    String send = SEND_FUNCTIONS.get(type.kind());
    return send == null
        ? value
        : "pg_catalog.encode(pg_catalog.%s(%s), 'hex')".formatted(send, value);
  }

  /** An entry that gives an array's elements as a JSON array of strings. */
  static String askElements(String array, Type element) {
    return """
    (SELECT pg_catalog.to_json(ARRAY(\
    SELECT CASE WHEN e IS NOT NULL THEN pg_catalog.concat(%s) END \
    FROM pg_catalog.unnest(a) AS e)) FROM (SELECT %s) AS s (a) WHERE a IS NOT NULL)\
    """
        .formatted(ask("e", element), array);
  }

  static List<Expr.Const> readElements(String json, Type element) {
    return JsonMapper.shared()
        .readTree(json)
        .valueStream()
        .map(node -> read(node.isNull() ? null : node.stringValue(), element))
        .toList();
  }

  static Expr.Const read(@Nullable String answer, Type type) {
    if (answer == null || !SEND_FUNCTIONS.containsKey(type.kind())) {
      return new Expr.Const(type, answer);
    }
    byte[] bytes = HexFormat.of().parseHex(answer);
    ValueBuffer text = new ValueBuffer();
    switch (type.kind()) {
      case FLOAT4 ->
          FloatText.writeReal(Float.intBitsToFloat(ValueBuffer.intAt(bytes, 0)), 1, text);
      case FLOAT8 ->
          FloatText.writeDouble(Double.longBitsToDouble(ValueBuffer.longAt(bytes, 0)), 1, text);
      case DATE -> DateStyle.ISO.writeDate(ValueBuffer.intAt(bytes, 0), text);
      case TIMESTAMP -> DateStyle.ISO.writeTimestamp(ValueBuffer.longAt(bytes, 0), text);
      case TIMESTAMPTZ -> DateStyle.writeInstant(ValueBuffer.longAt(bytes, 0), Zone.UTC, text);
      case INTERVAL -> IntervalStyle.POSTGRES.write(Interval.read(bytes, 0), text);
      default -> text.putAscii("\\x" + answer);
    }
    return new Expr.Const(type, text.toString());
  }
}
