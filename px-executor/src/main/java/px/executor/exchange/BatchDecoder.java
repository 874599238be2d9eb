package px.executor.exchange;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import px.executor.vector.Heap;
import px.executor.vector.LazyBatch;
import px.executor.vector.Vector;
import px.plan.Kind;

/** A batch over what {@link BatchEncoder} wrote. It decodes a column when that is first read. */
public final class BatchDecoder extends LazyBatch {
  private static final int ROWS_PER_DICTIONARY_ENTRY = 4;

  private final Map<Integer, SteadyDictionary> dictionaries = new HashMap<>();
  private ByteBuffer in = ByteBuffer.allocate(0);
  private long[] lengths = new long[0];

  public BatchDecoder(List<Kind> kinds) {
    super(kinds);
  }

  /** Becomes the encoded batch, until the next call. */
  public BatchDecoder decode(byte[] bytes) {
    in = ByteBuffer.wrap(bytes).order(PackedWords.ORDER);
    restart(in.getInt());
    return this;
  }

  @Override
  protected void fill(int channel, Vector out) {
    int rows = size();
    in.position(in.getInt(Integer.BYTES * (1 + channel)));
    out.reset();
    out.ensureCapacity(rows);
    int flags = in.get();
    out.setScale(in.get());
    if ((flags & BatchEncoder.HAS_NULLS) != 0) {
      readBits(out.writableNulls(), rows);
    }
    if ((flags & BatchEncoder.HAS_DISPLAY_SCALES) != 0) {
      in.get(out.writableDisplayScales(), 0, rows);
    }
    int bounds = in.position();
    PackedWords.read(in, rows, out.words());
    if ((flags & BatchEncoder.CODED) != 0) {
      Heap heap = readHeap(rows);
      out.setHeap(heap.isDictionary() ? dictionary(channel).adopt(heap, out.words(), rows) : heap);
    } else {
      out.setBounds(in.getLong(bounds), in.getLong(bounds + Long.BYTES));
    }
  }

  private SteadyDictionary dictionary(int channel) {
    return dictionaries.computeIfAbsent(channel, _ -> new SteadyDictionary());
  }

  private void readBits(boolean[] flags, int rows) {
    byte[] bytes = in.array();
    int at = in.position();
    for (int row = 0; row < rows; row++) {
      flags[row] = (bytes[at + (row >> 3)] >> (row & 7) & 1) != 0;
    }
    in.position(at + Math.ceilDiv(rows, Byte.SIZE));
  }

  private Heap readHeap(int rows) {
    int entries = in.getInt();
    if (lengths.length < entries) {
      lengths = new long[rows];
    }
    PackedWords.read(in, entries, lengths);
    int[] offsets = new int[entries + 1];
    for (int i = 0; i < entries; i++) {
      offsets[i + 1] = offsets[i] + (int) lengths[i];
    }
    byte[] bytes = new byte[offsets[entries] + Heap.PADDING];
    in.get(bytes, 0, offsets[entries]);
    var heap = new Heap(bytes, offsets, entries);
    return entries * ROWS_PER_DICTIONARY_ENTRY <= rows ? heap.asDictionary() : heap;
  }
}
