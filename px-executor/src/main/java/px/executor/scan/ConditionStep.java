package px.executor.scan;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.executor.cache.Chunk;
import px.executor.cache.Packed;
import px.executor.cache.StoredColumn;
import px.executor.vector.Batch;
import px.executor.vector.Heap;
import px.executor.vector.Vector;

/**
 * Tests any condition that cannot fail. One over a single column with few codes (IN, text equality)
 * is evaluated for each code, and the rows then only look their codes up.
 */
final class ConditionStep extends Step {
  private static final int ROWS_PER_CODE = 4;

  private final RowTest test;
  private final int field;
  private final int[] codes = new int[Batch.CAPACITY];
  private StoredColumn[] columns = new StoredColumn[0];
  private @Nullable Domain domain;
  private byte[] marks = new byte[0];
  private int marked;
  private boolean nullPasses;

  /** Null unless the marks apply. */
  private @Nullable Packed packed;

  /** What a chunk's codes stand for. */
  private record Domain(@Nullable Heap dictionary, int scale, long min, long max, int codes) {}

  /** Given the field that the condition is over, or -1 if that is not just one. */
  ConditionStep(RowTest test, int field) {
    this.test = test;
    this.field = field;
  }

  @Override
  Verdict bind(StoredColumn[] fields) {
    columns = fields;
    packed = null;
    Packed words = field < 0 ? null : chunk().words();
    if (words == null || !tryToMark(chunk(), words)) {
      return Verdict.SOME_PASS;
    }
    Chunk chunk = chunk();
    if (chunk.hasNulls() && nullPasses) {
      return marked == marks.length ? Verdict.ALL_PASS : Verdict.SOME_PASS;
    }
    packed = words;
    if (marked == 0) {
      return Verdict.NONE_PASS;
    }
    return marked == marks.length && !chunk.hasNulls() ? Verdict.ALL_PASS : Verdict.SOME_PASS;
  }

  private boolean tryToMark(Chunk chunk, Packed words) {
    Heap dictionary = chunk.dictionary();
    var now =
        new Domain(dictionary, chunk.scale(), words.min(), words.max(), words.markableCodes());
    if (now.equals(domain)) {
      return true;
    }
    // The dictionary of a column of NULLs is empty, though its one code is 0.
    if (now.codes == 0
        || (dictionary == null
            ? now.codes > chunk.size() / ROWS_PER_CODE
            : dictionary.size() == 0)) {
      return false;
    }
    domain = now;
    mark(chunk, words);
    return true;
  }

  /** Tests a column that has a row for each code, and then a NULL. */
  private void mark(Chunk chunk, Packed words) {
    int count = words.markableCodes();
    StoredColumn[] everyCode = new StoredColumn[columns.length];
    everyCode[field] = new EveryCode(chunk, words, count);
    marks = new byte[count];
    marked = 0;
    nullPasses = false;
    for (int from = 0; from <= count; from += Batch.CAPACITY) {
      int size = Packed.findAll(from, Math.min(count + 1, from + Batch.CAPACITY), codes, 0);
      int passed = test.keep(everyCode, codes, size);
      for (int i = 0; i < passed; i++) {
        if (codes[i] == count) {
          nullPasses = true;
        } else {
          marks[codes[i]] = 1;
          marked++;
        }
      }
    }
  }

  private record EveryCode(Chunk chunk, Packed words, int nullRow) implements StoredColumn {

    @Override
    public void gather(int[] rows, int count, Vector out) {
      long[] to = chunk.start(out);
      for (int i = 0; i < count; i++) {
        to[i] = words.word(rows[i]);
        if (rows[i] == nullRow) {
          out.setNull(i);
        }
      }
    }
  }

  @Override
  boolean finds() {
    return packed != null;
  }

  @Override
  int find(int from, int to, int[] rows, int found) {
    int count = Objects.requireNonNull(packed).findMarked(from, to, marks, rows, found);
    return chunk().keepValues(rows, found, count);
  }

  @Override
  int keep(int[] rows, int count) {
    return packed == null
        ? test.keep(columns, rows, count)
        : chunk().keepValues(rows, 0, packed.keepMarked(marks, rows, count));
  }

  @Override
  double cost() {
    return packed == null ? 4 : 1;
  }

  private Chunk chunk() {
    return (Chunk) columns[field];
  }
}
