package px.executor.expression;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Batch;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.Column;

/**
 * Follows the dictionary of one column for an expression that reads nothing else, and keeps a
 * number for each entry that has been met. NULL counts as one more entry. An entry that no row
 * holds is not met, so it raises no error.
 */
final class DictionaryEntries {
  /** The number of an entry that has not been met. */
  static final int UNKNOWN = 0;

  private static final int PENDING = -1;

  private final int channel;
  private final Scope scope;
  private final Vector fresh;
  private final long[] codesWithNulls = new long[Batch.CAPACITY];
  private @Nullable Heap dictionary;
  private int[] numbers = new int[0];

  DictionaryEntries(Column column, Scope outer) {
    channel = outer.channelOf(column);
    scope = new Scope(outer.environment(), List.of(column), false);
    fresh = new Vector(column.type().kind());
  }

  /** Where to compile the expression. */
  Scope scope() {
    return scope;
  }

  Vector column(Batch batch) {
    return batch.vector(channel);
  }

  /** Values of the column, as a batch for what was compiled in {@link #scope}. */
  Batch enter(Vector values, int count) {
    return scope.enter(Batch.of(List.of(values), count));
  }

  /** Forgets all numbers if this is another dictionary, and tells whether it is. */
  boolean switchTo(Heap heap) {
    if (heap == dictionary) {
      return false;
    }
    dictionary = heap;
    numbers = new int[heap.size() + 1];
    return true;
  }

  /** By entry, for the caller to set. */
  int[] numbers() {
    return numbers;
  }

  /** The entry of each row. */
  long[] entriesOf(Vector vector, int count) {
    boolean[] nulls = vector.nulls();
    long[] codes = vector.words();
    if (nulls == null) {
      return codes;
    }
    long nullEntry = numbers.length - 1L;
    for (int row = 0; row < count; row++) {
      codesWithNulls[row] = nulls[row] ? nullEntry : codes[row];
    }
    return codesWithNulls;
  }

  /**
   * Those of the entries that have no number yet, each once, as a batch whose words are the
   * entries.
   */
  Batch unknownAmong(long[] entries, int count) {
    long[] codes = fresh.reset();
    int found = 0;
    for (int i = 0; i < count; i++) {
      int entry = (int) entries[i];
      if (numbers[entry] == UNKNOWN) {
        numbers[entry] = PENDING;
        codes[found++] = entry;
      }
    }
    for (int i = 0; i < found; i++) {
      numbers[(int) codes[i]] = UNKNOWN;
      if (codes[i] == numbers.length - 1L) {
        fresh.setNull(i);
      }
    }
    fresh.setHeap(Objects.requireNonNull(dictionary));
    return enter(fresh, found);
  }
}
