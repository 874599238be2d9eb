package px.executor.rows;

import px.executor.vector.Batch;
import px.executor.vector.Vector;

/** The columns of one batch followed by those of another of the same size. */
public record SideBySide(Batch left, Batch right, int size, int split) implements Batch {
  public SideBySide(Batch left, Batch right) {
    this(left, right, left.size(), left.width());
  }

  @Override
  public int width() {
    return split + right.width();
  }

  @Override
  public Vector vector(int channel) {
    return channel < split ? left.vector(channel) : right.vector(channel - split);
  }

  @Override
  public void gather(int channel, int[] rows, int count, Vector out) {
    if (channel < split) {
      left.gather(channel, rows, count, out);
    } else {
      right.gather(channel - split, rows, count, out);
    }
  }
}
