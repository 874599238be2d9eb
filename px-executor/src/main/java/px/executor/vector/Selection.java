package px.executor.vector;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import px.plan.Kind;

/** Some rows of another batch, in any order, each column gathered when it is first asked for. */
public final class Selection extends LazyBatch {
  private Batch source = Batch.of(List.of(), 0);
  private int[] rows = new int[0];
  private int[] composed = new int[0];

  public Selection(List<Kind> kinds) {
    super(kinds);
  }

  /** Becomes those rows of the batch. It keeps the array, which must not change meanwhile. */
  public Selection of(Batch batch, int[] chosen, int count) {
    source = batch;
    rows = chosen;
    restart(count);
    return this;
  }

  /** Sends a batch as two, and tells whether more is wanted. */
  public static boolean inHalves(Batch batch, List<Kind> kinds, Predicate<Batch> sink) {
    var half = new Selection(kinds);
    int size = batch.size();
    return sink.test(half.of(batch, IntStream.range(0, size / 2).toArray(), size / 2))
        && sink.test(half.of(batch, IntStream.range(size / 2, size).toArray(), size - size / 2));
  }

  @Override
  protected void fill(int channel, Vector out) {
    source.gather(channel, rows, size(), out);
  }

  @Override
  public void gather(int channel, int[] wanted, int count, Vector out) {
    if (isFilled(channel)) {
      out.gather(vector(channel), wanted, count);
      return;
    }
    if (composed.length == 0) {
      composed = new int[CAPACITY];
    }
    for (int i = 0; i < count; i++) {
      composed[i] = rows[wanted[i]];
    }
    source.gather(channel, composed, count, out);
  }
}
