package px.executor.scan;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.executor.cache.Chunk;
import px.executor.cache.Packed;
import px.executor.cache.StoredColumn;
import px.executor.expression.WordRange;

/** Tests a {@link Range} on the packed codes themselves. */
final class RangeStep extends Step {
  private final Range range;
  private final int field;
  private final Supplier<RowTest> wideTest;
  private StoredColumn[] columns = new StoredColumn[0];
  private int scale;
  private WordRange words;

  /** Null for numerics that are too wide for words. */
  private @Nullable Packed packed;

  RangeStep(Range range, int field, Supplier<RowTest> wideTest) {
    this.range = range;
    this.field = field;
    this.wideTest = wideTest;
    this.words = range.words(0);
  }

  @Override
  Verdict bind(StoredColumn[] fields) {
    columns = fields;
    Chunk chunk = chunk();
    Packed values = chunk.dictionary() == null ? chunk.words() : null;
    packed = values;
    if (values == null) {
      return Verdict.SOME_PASS;
    }
    if (chunk.scale() != scale) {
      scale = chunk.scale();
      words = range.words(scale);
    }
    if (Math.max(words.low(), values.min()) > Math.min(words.high(), values.max())) {
      return Verdict.NONE_PASS;
    }
    boolean within = words.low() <= values.min() && values.max() <= words.high();
    return within && !chunk.hasNulls() ? Verdict.ALL_PASS : Verdict.SOME_PASS;
  }

  @Override
  boolean finds() {
    return packed != null;
  }

  @Override
  int find(int from, int to, int[] rows, int found) {
    int count =
        Objects.requireNonNull(packed)
            .findBetween(from, to, words.low(), words.high(), rows, found);
    return chunk().keepValues(rows, found, count);
  }

  @Override
  int keep(int[] rows, int count) {
    if (packed == null) {
      return wideTest.get().keep(columns, rows, count);
    }
    return chunk().keepValues(rows, 0, packed.keepBetween(words.low(), words.high(), rows, count));
  }

  @Override
  double cost() {
    return packed == null ? 100 : 1;
  }

  private Chunk chunk() {
    return (Chunk) columns[field];
  }
}
