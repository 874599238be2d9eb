package px.executor.rows;

import java.util.ArrayList;
import java.util.List;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Column;

/** Finds columns among a plan node's outputs. */
public final class Channels {
  private Channels() {}

  public static int of(Column column, List<Column> layout) {
    int channel = layout.indexOf(column);
    if (channel < 0) {
      throw new IllegalStateException(column + " is not among " + layout);
    }
    return channel;
  }

  public static int[] of(List<Column> columns, List<Column> layout) {
    return columns.stream().mapToInt(column -> of(column, layout)).toArray();
  }

  public static List<Vector> vectors(Batch batch, int[] channels) {
    List<Vector> vectors = new ArrayList<>(channels.length);
    for (int channel : channels) {
      vectors.add(batch.vector(channel));
    }
    return vectors;
  }
}
