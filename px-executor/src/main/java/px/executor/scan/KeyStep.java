package px.executor.scan;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.executor.cache.Chunk;
import px.executor.cache.Packed;
import px.executor.cache.StoredColumn;
import px.executor.run.KeyFilter;
import px.executor.vector.Batch;

/** Drops the rows that a join above would find no match for. */
final class KeyStep extends Step {
  private final KeyFilter filter;
  private final int field;
  private final long[] keys = new long[Batch.CAPACITY];
  private @Nullable Chunk chunk;

  KeyStep(KeyFilter filter, int field) {
    this.filter = filter;
    this.field = field;
  }

  @Override
  Verdict bind(StoredColumn[] columns) {
    chunk = (Chunk) columns[field];
    boolean apart = words().max() < filter.min() || words().min() > filter.max();
    return apart ? Verdict.NONE_PASS : Verdict.SOME_PASS;
  }

  @Override
  boolean finds() {
    return true;
  }

  @Override
  int find(int from, int to, int[] rows, int found) {
    long[] bitmap = filter.bitmap();
    int count;
    if (bitmap != null && words().indexesBitmap(filter.min())) {
      count = words().findInBitmap(from, to, bitmap, filter.min(), rows, found);
    } else {
      words().unpack(from, to - from, keys);
      Packed.findAll(from, to, rows, found);
      count = filter.keep(keys, to - from, rows, found);
    }
    return chunk().keepValues(rows, found, count);
  }

  @Override
  int keep(int[] rows, int count) {
    words().gather(rows, count, keys);
    return chunk().keepValues(rows, 0, filter.keep(keys, count, rows, 0));
  }

  @Override
  double cost() {
    return 2;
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
