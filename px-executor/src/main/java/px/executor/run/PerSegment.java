package px.executor.run;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** An operator's state for each segment, made when that segment first needs it. */
public final class PerSegment<T> {
  private final AtomicReferenceArray<@Nullable T> states;
  private final IntFunction<T> factory;

  public PerSegment(Execution execution, IntFunction<T> factory) {
    this.states = new AtomicReferenceArray<>(execution.segments());
    this.factory = factory;
  }

  public T get(int segment) {
    T state = states.get(segment);
    if (state == null) {
      state = factory.apply(segment);
      states.set(segment, state);
    }
    return state;
  }

  /** Those made so far. */
  public List<T> all() {
    List<T> made = new ArrayList<>();
    for (int segment = 0; segment < states.length(); segment++) {
      T state = states.get(segment);
      if (state != null) {
        made.add(state);
      }
    }
    return made;
  }
}
