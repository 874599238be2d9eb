package px.executor.kernel;

import java.util.function.ObjLongConsumer;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.value.Calendar;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/** A short text for each timestamp's day, written once for the day rather than for each row. */
final class DayTexts implements Kernel {
  private static final int MOST_TEXTS = 1 << 14;

  private final Zone zone;
  private final ObjLongConsumer<ValueBuffer> writer;
  private final ValueBuffer text = new ValueBuffer();
  private final Heap texts = new Heap();
  private DayCache codes = new DayCache(this::add);

  DayTexts(Zone zone, ObjLongConsumer<ValueBuffer> writer) {
    this.zone = zone;
    this.writer = writer;
  }

  @Override
  public void apply(Vector[] arguments, int count, Vector out) {
    if (texts.size() > MOST_TEXTS) {
      texts.clear();
      codes = new DayCache(this::add);
    }
    long[] timestamps = arguments[0].words();
    long[] words = out.words();
    for (int row = 0; row < count; row++) {
      words[row] = codes.get(Calendar.dateOf(Timestamps.toLocal(timestamps[row], zone)));
    }
    out.setHeap(texts);
  }

  private long add(long day) {
    text.clear();
    writer.accept(text, day);
    return texts.add(text.array(), 0, text.length());
  }
}
