package px.server.worker;

import com.google.common.base.Splitter;
import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import px.server.node.Cpu;

/** Measures the cores that this process may use. The JVM's own figure ignores CPU affinity. */
public final class CpuMeter {
  private static final Path STAT = Path.of("/proc/stat");
  private static final Splitter WORDS = Splitter.on(' ').omitEmptyStrings();
  private static final String ALLOWED = "Cpus_allowed_list:";
  private static final int IDLE = 4;
  private static final int IO_WAIT = 5;
  private static final int STEAL = 8;

  private final OperatingSystemMXBean system =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private final boolean linux = Files.isReadable(STAT);
  private final String machine =
      linux ? lines(Path.of("/proc/sys/kernel/random/boot_id")).getFirst() : "";
  private BitSet cores = new BitSet();
  private Map<Integer, Long> helperNanos = Map.of();
  private long busyTicks;
  private long allTicks;
  private long ownNanos = system.getProcessCpuTime();
  private long sampledAt = System.nanoTime();
  private volatile Cpu latest = new Cpu("", 1, 1, 0, 0);

  public Cpu latest() {
    return latest;
  }

  /**
   * The use of the cores since the last sample.
   *
   * @param helpers the pids of other processes whose work counts as this one's
   */
  public synchronized Cpu sample(List<Integer> helpers) {
    double busy = linux ? sampleAllowedCores() : Math.max(0, system.getCpuLoad());
    int count = Runtime.getRuntime().availableProcessors();
    int shared = Math.max(count, cores.cardinality());
    if (linux) {
      count = Math.min(count, cores.cardinality());
    }
    long own = system.getProcessCpuTime();
    long now = System.nanoTime();
    double ownShare =
        (own - ownNanos + sampleHelpers(helpers)) / (double) Math.max(1, now - sampledAt) / count;
    ownNanos = own;
    sampledAt = now;
    latest = new Cpu(machine + cores, shared, count, busy, Math.min(1, ownShare));
    return latest;
  }

  private long sampleHelpers(List<Integer> pids) {
    Map<Integer, Long> before = helperNanos;
    helperNanos = new HashMap<>();
    long nanos = 0;
    for (int pid : pids) {
      long total =
          ProcessHandle.of(pid)
              .flatMap(process -> process.info().totalCpuDuration())
              .orElse(Duration.ZERO)
              .toNanos();
      helperNanos.put(pid, total);
      nanos += Math.max(0, total - before.getOrDefault(pid, 0L));
    }
    return nanos;
  }

  private double sampleAllowedCores() {
    BitSet allowed = allowedCores();
    long idle = 0;
    long all = 0;
    for (String line : lines(STAT)) {
      if (line.startsWith("cpu") && line.charAt(3) != ' ') {
        List<String> words = WORDS.splitToList(line);
        if (allowed.get(Integer.parseInt(words.getFirst().substring(3)))) {
          all += words.subList(1, STEAL + 1).stream().mapToLong(Long::parseLong).sum();
          idle += Long.parseLong(words.get(IDLE)) + Long.parseLong(words.get(IO_WAIT));
        }
      }
    }
    double busy = (all - idle - busyTicks) / (double) Math.max(1, all - allTicks);
    boolean comparable = allowed.equals(cores);
    cores = allowed;
    busyTicks = all - idle;
    allTicks = all;
    return comparable ? Math.clamp(busy, 0, 1) : 0;
  }

  private static BitSet allowedCores() {
    var allowed = new BitSet();
    for (String line : lines(Path.of("/proc/self/status"))) {
      if (line.startsWith(ALLOWED)) {
        for (String range : Splitter.on(',').split(line.substring(ALLOWED.length()).strip())) {
          List<String> ends = Splitter.on('-').splitToList(range);
          allowed.set(Integer.parseInt(ends.getFirst()), Integer.parseInt(ends.getLast()) + 1);
        }
      }
    }
    return allowed;
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
