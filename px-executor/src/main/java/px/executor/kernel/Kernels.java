package px.executor.kernel;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.plan.Routine;

/** Finds the kernel for a call. */
public final class Kernels {
  private static final Registry REGISTRY = new Registry();

  static {
    IntegerKernels.register(REGISTRY);
    FloatKernels.register(REGISTRY);
    NumericKernels.register(REGISTRY);
    TextKernels.register(REGISTRY);
    Like.register(REGISTRY);
    Conversions.register(REGISTRY);
    TimeKernels.register(REGISTRY);
    IntervalKernels.register(REGISTRY);
    Extract.register(REGISTRY);
    Truncation.register(REGISTRY);
    TimeTemplate.register(REGISTRY);
  }

  private Kernels() {}

  /** A new kernel, or null if only PostgreSQL computes the call. */
  public static @Nullable Kernel find(Site site) {
    Routine routine = site.call().routine();
    if (routine.source().equals(Routine.OF_MOMENTS)) {
      return Moments.statistic(routine.name());
    }
    Registry.Maker maker = REGISTRY.get(keyOf(routine.name(), routine.source()));
    return maker == null || routine.variadicArray() ? null : maker.make(site);
  }

  /** A function's C symbol; for one that is written in SQL, {@code sql:} and its name. */
  public static String keyOf(String name, String source) {
    return source.isEmpty() || source.contains(" ") ? "sql:" + name : source;
  }

  public static Set<String> keys() {
    return REGISTRY.names();
  }
}
