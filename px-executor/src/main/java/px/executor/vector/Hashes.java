package px.executor.vector;

import static px.executor.vector.Heap.WORD;

import java.math.BigDecimal;
import java.util.Arrays;
import px.plan.Kind;
import px.plan.value.Digits;

/**
 * Hashes rows. Values that are {@link Values#same the same} hash alike in every form and process.
 * Motions choose a node by the top 16 bits, so other users should rely on the rest.
 */
public final class Hashes {
  /** 2^64 over the golden ratio: multiplying by it spreads a word into the top bits. */
  public static final long ODD = 0x9e3779b97f4a7c15L;

  private static final long NULL = 0x6a09e667f3bcc909L;

  private Hashes() {}

  /** Of those channels of each row. */
  public static void ofRows(Batch batch, int[] channels, long[] out) {
    Arrays.fill(out, 0, batch.size(), 0);
    for (int channel : channels) {
      add(batch.vector(channel), batch.size(), out);
    }
  }

  /** The number of the node that a hash motion sends the row to. */
  public static int node(long hash, int nodes) {
    return (int) (((hash >>> 48) * nodes) >>> 16);
  }

  public static long mix(long word) {
    long x = (word ^ (word >>> 32)) * ODD;
    x = (x ^ (x >>> 29)) * 0xbf58476d1ce4e5b9L;
    return x ^ (x >>> 32);
  }

  /** Folds one more column into the hashes. */
  public static void add(Vector vector, int count, long[] hashes) {
    long[] words = vector.words();
    boolean[] nulls = vector.nulls();
    if (vector.isCoded()) {
      addCoded(vector, count, hashes);
    } else if (vector.kind().isFloat()) {
      for (int i = 0; i < count; i++) {
        hashes[i] = fold(hashes[i], vector.isNull(i) ? NULL : Values.floatOrder(words[i]));
      }
    } else {
      // Numerics hash as their value times 10^18, modulo 2^64, whatever their scale.
      long factor =
          vector.kind() == Kind.NUMERIC
              ? Digits.powerOfTen(Decimals.MAX_SCALE - vector.scale())
              : 1;
      for (int i = 0; i < count; i++) {
        hashes[i] = fold(hashes[i], nulls != null && nulls[i] ? NULL : words[i] * factor);
      }
    }
  }

  private static long fold(long hash, long word) {
    return mix(hash * ODD + word + 1);
  }

  private static void addCoded(Vector vector, int count, long[] hashes) {
    Heap heap = vector.heap();
    Kind kind = vector.kind();
    if (!heap.isDictionary()) {
      for (int i = 0; i < count; i++) {
        hashes[i] = fold(hashes[i], vector.isNull(i) ? NULL : ofEntry(kind, heap, vector.code(i)));
      }
      return;
    }
    // A cast between text and char(n) may share a heap, whose entries then hash two ways.
    boolean padded = kind == Kind.BPCHAR;
    long[] known = padded ? heap.unpaddedHashes : heap.hashes;
    if (known == null) {
      known = new long[heap.size()];
      for (int code = 0; code < known.length; code++) {
        known[code] = ofEntry(kind, heap, code);
      }
      if (padded) {
        heap.unpaddedHashes = known;
      } else {
        heap.hashes = known;
      }
    }
    for (int i = 0; i < count; i++) {
      hashes[i] = fold(hashes[i], vector.isNull(i) ? NULL : known[vector.code(i)]);
    }
  }

  private static long ofEntry(Kind kind, Heap heap, int code) {
    if (kind == Kind.NUMERIC) {
      return ofWide(Decimals.read(heap, code).value());
    }
    if (kind == Kind.INTERVAL) {
      return fold(Values.wholeDays(heap, code), Values.microsOfDay(heap, code));
    }
    return ofBytes(heap.bytes(), heap.start(code), Values.significantEnd(kind, heap, code));
  }

  private static long ofWide(BigDecimal value) {
    BigDecimal shifted = value.movePointRight(Decimals.MAX_SCALE);
    if (shifted.scale() > 0) {
      shifted = shifted.stripTrailingZeros();
    }
    return shifted.scale() > 0 ? shifted.unscaledValue().longValue() : shifted.longValue();
  }

  /** Of bytes that are followed by a heap's padding. */
  public static long ofBytes(byte[] bytes, int start, int end) {
    long hash = (long) end - start;
    int at = start;
    for (; at + Long.BYTES <= end; at += Long.BYTES) {
      hash = fold(hash, (long) WORD.get(bytes, at));
    }
    long tail = (long) WORD.get(bytes, at) & ((1L << (8 * (end - at))) - 1);
    return hash * ODD + tail;
  }
}
