package px.executor.replica;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.catalog.connect.Sql;
import px.executor.output.TextWriters;
import px.executor.output.ValueWriter;
import px.executor.run.Memory;
import px.executor.vector.Vector;
import px.plan.Collation;
import px.plan.Expr;
import px.plan.Type;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/**
 * Writes the engine's values into SQL, as a table {@code v} whose column {@code n} counts from 1.
 */
public final class Inputs implements AutoCloseable {
  /** A value as a string, in a map, and with its answer. */
  private static final int BYTES_PER_VALUE = 160;

  /** As a string, in an array, a literal and a statement, and on the wire. */
  private static final int COPIES_OF_TEXT = 5;

  private static final int BYTES_PER_RESERVATION = 1 << 16;

  private final List<Type> types;
  private final List<ValueWriter> writers;
  private final ValueBuffer buffer = new ValueBuffer();
  private final Memory.Reservation reservation;
  private final long manyBytes;
  private long bytes;
  private long reserved;

  /** One row's values as text, which reads back the same under any settings. */
  @SuppressWarnings("ArrayRecordComponent")
  record Row(@Nullable String[] values) {
    int length() {
      return Arrays.stream(values).mapToInt(value -> value == null ? 4 : value.length() + 3).sum();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Row row && Arrays.equals(values, row.values);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(values);
    }
  }

  Inputs(List<Type> types, Memory memory) {
    this.reservation = memory.reserve();
    this.manyBytes = memory.limit() / 8;
    this.types = types;
    this.writers =
        types.stream().map(type -> TextWriters.CANONICAL.of(type, () -> Zone.UTC)).toList();
  }

  /** The memory that it takes to send so many values, whose texts are so long together. */
  public static long bytesToSend(long values, long textBytes) {
    return BYTES_PER_VALUE * values + COPIES_OF_TEXT * textBytes;
  }

  /** Takes memory from the query's account for sending a row, until this is closed. */
  Row kept(Row row) {
    bytes += bytesToSend(row.values.length, row.length());
    if (bytes > reserved + BYTES_PER_RESERVATION) {
      reserved = bytes;
      reservation.resize(bytes);
    }
    return row;
  }

  /** Whether the rows take so much of the query's memory that they had better be sent. */
  boolean areMany() {
    return bytes > manyBytes;
  }

  /** Says that the rows so far have been dropped. It may be used again. */
  @Override
  public void close() {
    bytes = 0;
    reserved = 0;
    reservation.close();
  }

  Row row(List<Vector> vectors, int row) {
    @Nullable String[] values = new String[vectors.size()];
    for (int column = 0; column < values.length; column++) {
      if (!vectors.get(column).isNull(row)) {
        buffer.clear();
        writers.get(column).write(vectors.get(column), row, buffer);
        values[column] = buffer.toString();
      }
    }
    return new Row(values);
  }

  /** SQL for one of the table's columns, with its type and collation. */
  String column(int column) {
    return collate(
        "v.c%d::%s".formatted(column, types.get(column).sqlName()), types.get(column).collation());
  }

  /** SQL for a FROM list, with at least one row. */
  String table(List<Row> rows) {
    if (types.isEmpty()) {
      return "generate_series(1, %d) v(n)".formatted(rows.size());
    }
    String names = each(column -> "c" + column);
    if (types.stream().allMatch(CopyRows::isBuiltIn)) {
      return "unnest(%s) WITH ORDINALITY v(%s, n)".formatted(each(c -> array(rows, c)), names);
    }
    // A type's owner can define its cast from text, but a literal goes to its input function.
    List<String> tuples = new ArrayList<>();
    for (Row row : rows) {
      tuples.add(
          "(%s, %d)"
              .formatted(
                  each(c -> literal(new Expr.Const(types.get(c), row.values[c]))),
                  tuples.size() + 1));
    }
    return "(VALUES %s) v(%s, n)".formatted(String.join(", ", tuples), names);
  }

  private static String collate(String value, @Nullable Collation collation) {
    return "(" + value + (collation == null ? "" : " COLLATE " + collation.sqlName()) + ")";
  }

  private String each(IntFunction<String> part) {
    return IntStream.range(0, types.size()).mapToObj(part).collect(joining(", "));
  }

  /** SQL for a constant, with its type. */
  public static String literal(Expr.Const constant) {
    String text = constant.text();
    return (text == null ? "NULL" : Sql.literal(text)) + "::" + constant.type().sqlName();
  }

  private static String array(List<Row> rows, int column) {
    var text = new StringBuilder("{");
    for (Row row : rows) {
      String value = row.values[column];
      text.append(text.length() > 1 ? "," : "");
      if (value == null) {
        text.append("NULL");
      } else {
        text.append('"').append(value.replace("\\", "\\\\").replace("\"", "\\\"")).append('"');
      }
    }
    return Sql.literal(text.append('}').toString()) + "::text[]";
  }
}
