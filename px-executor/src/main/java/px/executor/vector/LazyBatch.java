package px.executor.vector;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.plan.Kind;

/** A reusable batch that fills each column on first use. */
public abstract class LazyBatch implements Batch {
  private final List<Kind> kinds;
  private final @Nullable Vector[] vectors;
  private final boolean[] filled;
  private int size;

  protected LazyBatch(List<Kind> kinds) {
    this.kinds = kinds;
    this.vectors = new Vector[kinds.size()];
    this.filled = new boolean[kinds.size()];
  }

  /** Starts the next batch. */
  protected final void restart(int rows) {
    size = rows;
    Arrays.fill(filled, false);
  }

  protected abstract void fill(int channel, Vector out);

  protected final boolean isFilled(int channel) {
    return filled[channel];
  }

  @Override
  public final int size() {
    return size;
  }

  @Override
  public final int width() {
    return filled.length;
  }

  @Override
  public final Vector vector(int channel) {
    Vector vector = vectors[channel];
    if (vector == null) {
      vector = new Vector(kinds.get(channel));
      vectors[channel] = vector;
    }
    if (!filled[channel]) {
      fill(channel, vector);
      filled[channel] = true;
    }
    return vector;
  }
}
