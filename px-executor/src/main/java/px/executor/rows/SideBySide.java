package px.executor.rows;

import px.executor.vector.Batch;
import px.executor.vector.Vector;

/** The columns of one batch followed by those of another of the same size. */
public record SideBySide(Batch left, Batch right) implements Batch {
  @Override
  public int size() {
    return left.size();
  }

  @Override
  public int width() {
    return left.width() + right.width();
  }

  @Override
  public Vector vector(int channel) {
    int split = left.width();
    return channel < split ? left.vector(channel) : right.vector(channel - split);
  }

  @Override
  public void gather(int channel, int[] rows, int count, Vector out) {
    int split = left.width();
    if (channel < split) {
      left.gather(channel, rows, count, out);
    } else {
      right.gather(channel - split, rows, count, out);
    }
  }
}
