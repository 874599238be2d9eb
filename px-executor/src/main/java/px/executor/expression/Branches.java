package px.executor.expression;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Batch;
import px.executor.vector.Bounds;
import px.executor.vector.Decimals;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.value.Digits;

/**
 * Puts the results of an expression's branches together in one vector. Where two branches have the
 * same row, the later one wins. Branches that yield small dictionaries merge into a dictionary.
 */
final class Branches {
  private static final int MAX_DICTIONARY_ENTRIES = 1024;

  private final Piece[] pieces;
  private final Vector out;
  private @Nullable Heap dictionary;

  /** One branch's values, and the rows that they belong to. */
  private static final class Piece {
    int[] rows = new int[0];
    Vector values;
    int count;

    // The last dictionary that it had, and where that starts in the merged one.
    @Nullable Heap dictionary;
    int firstCode;

    Piece(Vector values) {
      this.values = values;
    }
  }

  Branches(Kind kind, int branches) {
    out = new Vector(kind);
    pieces = new Piece[branches];
    Arrays.setAll(pieces, _ -> new Piece(out));
  }

  void clear() {
    for (Piece piece : pieces) {
      piece.count = 0;
    }
  }

  /** The array in which to list a branch's rows. */
  int[] rows(int branch) {
    Piece piece = pieces[branch];
    if (piece.rows.length == 0) {
      piece.rows = new int[Batch.CAPACITY];
    }
    return piece.rows;
  }

  void put(int branch, Vector values, int count) {
    pieces[branch].values = values;
    pieces[branch].count = count;
  }

  Vector merge(int size) {
    Piece[] present = Arrays.stream(pieces).filter(piece -> piece.count > 0).toArray(Piece[]::new);
    if (present.length > 0 && present[present.length - 1].count == size) {
      return present[present.length - 1].values;
    }
    out.reset();
    if (out.kind().isBytes() ? !mergeDictionaries(present) : !mergeWords(present)) {
      copyEntries(present);
    }
    for (Piece piece : present) {
      if (piece.values.nulls() != null || out.nulls() != null) {
        boolean[] nulls = out.writableNulls();
        for (int i = 0; i < piece.count; i++) {
          nulls[piece.rows[i]] = piece.values.isNull(i);
        }
      }
    }
    return out;
  }

  /** False if they are numerics that have no compact form in common. */
  private boolean mergeWords(Piece[] present) {
    int scale = 0;
    for (Piece piece : present) {
      scale = Math.max(scale, piece.values.scale());
    }
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    boolean scalesDiffer = false;
    for (Piece piece : present) {
      Vector values = piece.values;
      long factor = Digits.powerOfTen(scale - values.scale());
      if (values.isCoded() || !Bounds.fitsTimes(values, factor, piece.count)) {
        return false;
      }
      Bounds bounds = Bounds.of(values).times(factor);
      min = Math.min(min, bounds.min());
      max = Math.max(max, bounds.max());
      scalesDiffer |= (factor != 1 && !isAllNull(piece)) || values.displayScales() != null;
      scatter(piece, factor, 0);
    }
    out.setScale(scale);
    out.setBounds(Math.min(min, max), max);
    if (scalesDiffer) {
      mergeDisplayScales(present);
    }
    return true;
  }

  private static boolean isAllNull(Piece piece) {
    int row = 0;
    while (row < piece.count && piece.values.isNull(row)) {
      row++;
    }
    return row == piece.count;
  }

  private void mergeDisplayScales(Piece[] present) {
    byte[] shown = out.writableDisplayScales();
    for (Piece piece : present) {
      for (int i = 0; i < piece.count; i++) {
        shown[piece.rows[i]] = (byte) piece.values.displayScale(i);
      }
    }
  }

  private void scatter(Piece piece, long factor, long addend) {
    long[] from = piece.values.words();
    long[] to = out.words();
    int[] rows = piece.rows;
    for (int i = 0, count = piece.count; i < count; i++) {
      to[rows[i]] = from[i] * factor + addend;
    }
  }

  private boolean mergeDictionaries(Piece[] present) {
    for (Piece piece : present) {
      Heap heap = piece.values.heap();
      if (!heap.isDictionary() || heap.size() > MAX_DICTIONARY_ENTRIES) {
        return false;
      }
      if (heap != piece.dictionary) {
        piece.dictionary = heap;
        dictionary = null;
      }
    }
    if (dictionary == null) {
      dictionary = concatenateDictionaries();
    }
    out.setHeap(dictionary);
    for (Piece piece : present) {
      scatter(piece, 1, piece.firstCode);
    }
    return true;
  }

  private Heap concatenateDictionaries() {
    var merged = new Heap();
    for (Piece piece : pieces) {
      Heap own = piece.dictionary;
      piece.firstCode = merged.size();
      for (int code = 0; own != null && code < own.size(); code++) {
        merged.add(own, code);
      }
    }
    return merged.asDictionary();
  }

  private void copyEntries(Piece[] present) {
    Heap heap = out.writableHeap();
    long[] codes = out.words();
    for (Piece piece : present) {
      Vector values = piece.values;
      for (int i = 0; i < piece.count; i++) {
        if (!values.isNull(i)) {
          codes[piece.rows[i]] =
              values.isCoded()
                  ? heap.add(values.heap(), values.code(i))
                  : Decimals.add(heap, values.numeric(i));
        }
      }
    }
  }
}
