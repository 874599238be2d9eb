package px.executor.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.executor.run.Replica;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.executor.zone.Zones;
import px.plan.SessionSettings;
import px.plan.Type;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/**
 * Writes the rows of one result as whole protocol messages, one to a row, byte for byte as
 * PostgreSQL would. One thread uses it at a time.
 */
public final class RowEncoder {
  private static final byte[] BINARY_COPY_HEADER =
      "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private final RowFormat format;
  private final ValueWriter[] writers;
  private final Vector[] vectors;
  private final @Nullable CopyLines lines;

  /** PostgreSQL puts the binary header in the first row's message, and some clients rely on it. */
  private boolean owesBinaryHeader;

  /**
   * An encoder for the leading channels of batches.
   *
   * @param replica asked for the rules of the session's time zone, unless that is UTC or this
   *     process has them already; so {@link #encode} may block
   */
  public RowEncoder(
      List<Type> types, RowFormat format, SessionSettings settings, Supplier<Replica> replica) {
    this.format = format;
    this.writers = writers(types, format, settings, new Zones(settings, replica)::session);
    this.vectors = new Vector[writers.length];
    this.lines = CopyLines.of(format, types);
    this.owesBinaryHeader = format instanceof RowFormat.CopyBinary;
  }

  /** Throws {@link Unsupported} unless an encoder could be made. */
  public static void check(List<Type> types, RowFormat format, SessionSettings settings) {
    writers(types, format, settings, () -> Zone.UTC);
  }

  private static ValueWriter[] writers(
      List<Type> types, RowFormat format, SessionSettings settings, Supplier<Zone> zone) {
    TextWriters text = TextWriters.under(settings);
    ValueWriter[] writers = new ValueWriter[types.size()];
    for (int i = 0; i < writers.length; i++) {
      Type type = types.get(i);
      writers[i] = format.isBinary(i) ? BinaryWriters.of(type, text) : text.of(type, zone);
    }
    return writers;
  }

  /** Appends what comes before the rows: COPY's header line, if it has one. */
  public void begin(ValueBuffer out) {
    if (lines != null && lines.hasHeader()) {
      int start = open('d', out);
      lines.writeHeader(out);
      close(start, out);
    }
  }

  /** Appends the rows from {@code from} up to {@code to}. */
  public void encode(Batch batch, int from, int to, ValueBuffer out) {
    for (int channel = 0; channel < vectors.length; channel++) {
      vectors[channel] = batch.vector(channel);
    }
    char tag = format instanceof RowFormat.DataRows ? 'D' : 'd';
    for (int row = from; row < to; row++) {
      int start = open(tag, out);
      if (lines != null) {
        lines.writeRow(writers, vectors, row, out);
      } else {
        out.putShort(writers.length);
        for (int channel = 0; channel < writers.length; channel++) {
          BinaryWriters.writeField(writers[channel], vectors[channel], row, out);
        }
      }
      close(start, out);
    }
  }

  /** Appends what follows the rows, but for CopyDone: binary COPY's trailer. */
  public void end(ValueBuffer out) {
    if (format instanceof RowFormat.CopyBinary) {
      int start = open('d', out);
      out.putShort(-1);
      close(start, out);
    }
  }

  private int open(char tag, ValueBuffer out) {
    out.put(tag);
    int start = out.extend(Integer.BYTES);
    if (owesBinaryHeader) {
      owesBinaryHeader = false;
      out.put(BINARY_COPY_HEADER);
    }
    return start;
  }

  private static void close(int start, ValueBuffer out) {
    out.setInt(start, out.length() - start);
  }
}
