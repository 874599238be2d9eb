package px.executor.kernel;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makers of kernels, by the C symbol of the function that each computes. */
final class Registry {
  private final Map<String, Maker> makers = new HashMap<>();

  @FunctionalInterface
  interface Maker {
    /** Null if this call's constants, collation or settings are beyond the kernel. */
    @Nullable Kernel make(Site site);
  }

  /** Under each of the names, which spaces separate. */
  void add(String names, Maker maker) {
    for (String name : names.split(" ", -1)) {
      if (makers.put(name, maker) != null) {
        throw new IllegalArgumentException(name + " has two kernels");
      }
    }
  }

  @Nullable Maker get(String name) {
    return makers.get(name);
  }

  Set<String> names() {
    return Set.copyOf(makers.keySet());
  }
}
