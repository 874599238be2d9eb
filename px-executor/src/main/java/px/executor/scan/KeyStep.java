package px.executor.scan;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.executor.cache.Chunk;
import px.executor.cache.KeyIndex;
import px.executor.cache.Packed;
import px.executor.cache.StoredColumn;
import px.executor.run.KeyFilter;
import px.executor.vector.Batch;

/** Drops the rows that a join above would find no match for. */
final class KeyStep extends Step {
  /** An index is worth building for a filter that keeps less than this share of the rows. */
  private static final double WORTH_AN_INDEX = 0.15;

  /** Past this share, testing each row is quicker than looking up each key. */
  private static final double TOO_MANY_FOR_AN_INDEX = 0.3;

  private final KeyFilter filter;
  private final int field;
  private final long[] keys = new long[Batch.CAPACITY];
  private @Nullable Chunk chunk;
  private boolean indexPays;

  /** The rows that pass, of the chunk whose index was last used. */
  private long[] rowBits = new long[0];

  private @Nullable KeyIndex marked;

  KeyStep(KeyFilter filter, int field) {
    this.filter = filter;
    this.field = field;
    this.indexPays = filter.bitmap() != null;
  }

  @Override
  Verdict bind(StoredColumn[] columns) {
    chunk = (Chunk) columns[field];
    if (words().max() < filter.min() || words().min() > filter.max()) {
      return Verdict.NONE_PASS;
    }
    return Verdict.SOME_PASS;
  }

  @Override
  void unbind() {
    if (indexPays && shareKept() < WORTH_AN_INDEX) {
      chunk().wantIndex();
    }
  }

  @Override
  boolean finds() {
    return true;
  }

  @Override
  int find(int from, int to, int[] rows, int found) {
    long[] bitmap = filter.bitmap();
    int count;
    if (bitmap != null && tryIndex(bitmap)) {
      count = listMarked(from, to, rows, found);
    } else if (bitmap != null && words().indexesBitmap(filter.min())) {
      count = words().findInBitmap(from, to, bitmap, filter.min(), rows, found);
    } else {
      words().unpack(from, to - from, keys);
      Packed.findAll(from, to, rows, found);
      count = filter.keep(keys, to - from, rows, found);
    }
    return chunk().keepValues(rows, found, count);
  }

  /** Tells whether the chunk's rows are marked. */
  private boolean tryIndex(long[] bitmap) {
    KeyIndex index = chunk().index();
    if (index != null && index != marked && indexPays) {
      rowBits = new long[chunk().size() / Long.SIZE + 2];
      indexPays =
          index.mark(bitmap, filter.min(), rowBits) < TOO_MANY_FOR_AN_INDEX * chunk().size();
      marked = index;
    }
    return index != null && index == marked;
  }

  private int listMarked(int from, int to, int[] rows, int found) {
    for (int first = from & -Long.SIZE; first < to; first += Long.SIZE) {
      long bits = rowBits[first >>> 6];
      bits &= first < from ? -1L << from : -1L;
      bits &= to - first < Long.SIZE ? (1L << to) - 1 : -1L;
      for (; bits != 0; bits &= bits - 1) {
        rows[found++] = first + Long.numberOfTrailingZeros(bits);
      }
    }
    return found;
  }

  @Override
  int keep(int[] rows, int count) {
    words().gather(rows, count, keys);
    return chunk().keepValues(rows, 0, filter.keep(keys, count, rows, 0));
  }

  @Override
  double cost() {
    return indexPays && chunk != null && chunk.index() != null ? 0.25 : 2;
  }

  @Override
  boolean isOptional() {
    return true;
  }

  private Chunk chunk() {
    return Objects.requireNonNull(chunk);
  }

  private Packed words() {
    return Objects.requireNonNull(chunk().words());
  }
}
