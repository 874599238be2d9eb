package px.executor.replica;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.ValueBuffer;

/** The rows of a query, streamed through a binary COPY into vectors. */
public final class CopyRows implements AutoCloseable {
  private static final int HEADER_BYTES = 19;
  private static final int FIRST_USER_OID = 16384;

  /** {@code xml}, {@code cidr} and {@code inet}, whose cast to text is not how they print. */
  private static final Set<Integer> OWN_TEXT_CAST = Set.of(142, 650, 869);

  /** Reading on is cheaper than a new connection, up to here. */
  private static final long MOST_BYTES_TO_DRAIN = 256 * 1024;

  private final CopyOut copy;
  private final Runnable abort;
  private final ValueReader[] readers;
  private final VectorBuilder[] builders;
  private byte[] row = new byte[0];
  private int position;
  private long bytes;
  private int size;
  private boolean aborted;

  /**
   * Starts the query.
   *
   * @param types of its columns, each selected as {@link #column} says; a {@code ctid} may come
   *     first
   * @param abort ends the connection, when the rest of the rows are not wanted
   */
  public CopyRows(Connection connection, String query, List<Type> types, Runnable abort)
      throws SQLException {
    this.readers = types.stream().map(ValueReader::new).toArray(ValueReader[]::new);
    this.builders =
        types.stream().map(type -> new VectorBuilder(type.kind())).toArray(VectorBuilder[]::new);
    this.abort = abort;
    CopyManager copies = connection.unwrap(PGConnection.class).getCopyAPI();
    try {
      this.copy = copies.copyOut("COPY (" + query + ") TO STDOUT (FORMAT binary)");
    } catch (OutOfMemoryError e) {
      abort.run();
      throw e;
    }
  }

  /** SQL that selects a value in the form in which the engine holds its type. */
  public static String column(String value, Type type) {
    if (type.kind() != Kind.OPAQUE) {
      return "(%s)::%s".formatted(value, type.sqlName());
    }
    // The owner of a type can define its cast to text, but not its output function.
    return isBuiltIn(type) && !OWN_TEXT_CAST.contains(type.oid())
        ? "(%s)::text".formatted(value)
        : "CASE WHEN num_nulls(%s) = 0 THEN concat(%1$s) END".formatted(value);
  }

  /** SQL that selects each {@link #column} of a query whose results have those types. */
  static String columnsOf(String query, List<Type> types) {
    if (types.isEmpty()) {
      return "SELECT FROM (%s) q".formatted(query);
    }
    return "SELECT %s FROM (%s) q(%s)"
        .formatted(
            IntStream.range(0, types.size())
                .mapToObj(i -> column("q.c" + i, types.get(i)))
                .collect(joining(", ")),
            query,
            IntStream.range(0, types.size()).mapToObj(i -> "c" + i).collect(joining(", ")));
  }

  static boolean isBuiltIn(Type type) {
    return Integer.compareUnsigned(type.oid(), FIRST_USER_OID) < 0;
  }

  /** Spares the vectors from growing step by step to about so many rows. */
  public void expect(int rows) {
    for (VectorBuilder builder : builders) {
      builder.vector().ensureCapacity(rows);
    }
  }

  /** Moves to the next row, if there is one. The server sends each in a message of its own. */
  public boolean next() throws SQLException {
    while (copy.isActive()) {
      byte[] message = readMessage();
      if (message == null) {
        break;
      }
      position = bytes == 0 ? HEADER_BYTES : 0;
      bytes += message.length;
      row = message;
      boolean isTrailer = ValueBuffer.shortAt(row, position) < 0;
      position += Short.BYTES;
      if (!isTrailer) {
        return true;
      }
    }
    return false;
  }

  /**
   * The driver stops in the middle of a message that it has no room for. The connection must end
   * there, or the rest of a user's value would be read as the server's next messages.
   */
  private byte @Nullable [] readMessage() throws SQLException {
    try {
      return copy.readFromCopy();
    } catch (OutOfMemoryError e) {
      aborted = true;
      abort.run();
      throw e;
    }
  }

  /** Takes the row's leading {@code ctid}: the block, and in the low 16 bits the item. */
  public long takeCtid() {
    long block = Integer.toUnsignedLong(ValueBuffer.intAt(row, position + Integer.BYTES));
    int item = Short.toUnsignedInt(ValueBuffer.shortAt(row, position + 2 * Integer.BYTES));
    position += 2 * Integer.BYTES + Short.BYTES;
    return block << Short.SIZE | item;
  }

  /** Adds the row's values to the vectors. */
  public void collect() {
    int at = position;
    for (int column = 0; column < readers.length; column++) {
      int length = ValueBuffer.intAt(row, at);
      at += Integer.BYTES;
      readers[column].read(row, at, length, builders[column]);
      at += Math.max(0, length);
    }
    size++;
  }

  /** How many rows the vectors hold. */
  public int size() {
    return size;
  }

  /** How much the server has sent so far. */
  public long bytesRead() {
    return bytes;
  }

  public List<Vector> vectors() {
    return List.of(builders).stream().map(VectorBuilder::vector).toList();
  }

  public long retainedBytes() {
    long total = 0;
    for (VectorBuilder builder : builders) {
      total += builder.retainedBytes();
    }
    return total;
  }

  /** Empties the vectors, for the next rows. */
  public void clear() {
    size = 0;
    for (VectorBuilder builder : builders) {
      builder.clear();
    }
  }

  /** Leaves the connection ready for another statement, or else ended. */
  @Override
  public void close() {
    if (aborted) {
      return;
    }
    try {
      long limit = bytes + MOST_BYTES_TO_DRAIN;
      while (bytes < limit && next()) {
        position = row.length;
      }
    } catch (SQLException _) {
      // The rows that were wanted have been read, or another error is on its way.
    }
    if (copy.isActive()) {
      abort.run();
    }
  }
}
