package px.server.cluster;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import px.server.config.Bundled;

/** How the JVMs share a machine with each other and with PostgreSQL. */
final class JvmOptions {
  /** Options for the coordinator and the workers, which win over those chosen here. */
  static final String VARIABLE = "PX_JAVA_OPTS";

  private static final long MEGABYTE = 1 << 20;
  private static final long MIN_HEAP_MB = 256;

  /** Past this size, references take twice the room. */
  private static final long MAX_HEAP_MB = 31 * 1024;

  /**
   * A young generation that keeps growing makes queries fault in fresh pages all the time. A
   * worker's holds a large query's hash tables, which would otherwise be copied out of it.
   */
  private static final long COORDINATOR_YOUNG_MB = 384;

  private static final long WORKER_YOUNG_MB = 1024;

  private static final Pattern CHOSEN_HEAP = Pattern.compile(".*-Xmx(\\d{1,9})([mMgG]).*");

  private JvmOptions() {}

  static List<String> coordinator() {
    return withHeap(memoryMegabytes() / 8, COORDINATOR_YOUNG_MB);
  }

  /** The workers that take queries by default share half of the memory. */
  static List<String> worker(int busyWorkers) {
    return withHeap(memoryMegabytes() / 2 / busyWorkers, WORKER_YOUNG_MB);
  }

  static List<String> supervisor() {
    return List.of("-Xmx32m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");
  }

  private static List<String> withHeap(long megabytes, long mostYoung) {
    String chosen = System.getenv().getOrDefault(VARIABLE, "");
    Matcher size = CHOSEN_HEAP.matcher(chosen);
    long heap =
        size.matches()
            ? Long.parseLong(size.group(1)) * (size.group(2).equalsIgnoreCase("g") ? 1024 : 1)
            : Math.clamp(megabytes, MIN_HEAP_MB, MAX_HEAP_MB);
    var options =
        new ArrayList<>(
            List.of(
                "-Xmx" + heap + "m",
                "-Xmn" + Math.min(heap / 4, mostYoung) + "m",
                // Left to itself, the collector gives two thirds of that to the survivors.
                "-XX:-UseAdaptiveSizePolicy",
                "-XX:SurvivorRatio=6"));
    Bundled.text("jvm.options").lines().filter(line -> line.startsWith("-")).forEach(options::add);
    if (System.getProperty("os.name").equals("Linux")) {
      options.add("-XX:+UseTransparentHugePages");
    }
    Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().split(chosen).forEach(options::add);
    return options;
  }

  private static long memoryMegabytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
        / MEGABYTE;
  }
}
