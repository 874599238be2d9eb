package px.executor.kernel;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.plan.value.ValueBuffer;

/**
 * A LIKE pattern, as the runs between its percent signs. The first run must start the text, the
 * last must end it, and each of the others is taken at its first occurrence, so nothing backtracks.
 */
final class LikePattern {
  /** Stands for an underscore in a run: no byte of UTF-8 has this value. */
  private static final byte ANY = (byte) 0xFF;

  private final byte[][] runs;
  private final boolean hasUnderscore;

  private LikePattern(byte[][] runs, boolean hasUnderscore) {
    this.runs = runs;
    this.hasUnderscore = hasUnderscore;
  }

  /** Null if it ends in the escape character, which is an error only if matching gets that far. */
  static @Nullable LikePattern of(byte[] source, int from, int to) {
    List<byte[]> runs = new ArrayList<>();
    var run = new ValueBuffer();
    boolean hasUnderscore = false;
    for (int at = from; at < to; at++) {
      if (source[at] == '%') {
        runs.add(run.toByteArray());
        run.clear();
      } else if (source[at] == '_') {
        run.put(ANY);
        hasUnderscore = true;
      } else if (source[at] == '\\' && ++at == to) {
        return null;
      } else {
        run.put(source[at]);
      }
    }
    runs.add(run.toByteArray());
    return new LikePattern(runs.toArray(byte[][]::new), hasUnderscore);
  }

  /** The runs that every match contains and that must be searched for. */
  List<byte[]> clues() {
    return hasUnderscore || runs.length < 3
        ? List.of()
        : Arrays.stream(runs, 1, runs.length - 1).filter(run -> run.length > 0).toList();
  }

  boolean matches(byte[] text, int from, int to) {
    int at = matchAt(runs[0], text, from, to);
    int last = runs.length - 1;
    if (last == 0) {
      return at == to;
    }
    for (int i = 1; i < last && at >= 0; i++) {
      at = find(runs[i], text, at, to);
    }
    return at >= 0 && endsWith(runs[last], text, at, to);
  }

  /** Where the run ends if it starts there; otherwise -1. */
  private static int matchAt(byte[] run, byte[] text, int from, int to) {
    int at = from;
    for (byte expected : run) {
      if (at == to || (expected != text[at] && expected != ANY)) {
        return -1;
      }
      at = expected == ANY ? Utf8.next(text, at, to) : at + 1;
    }
    return at;
  }

  /** Where the run's first occurrence ends, or -1. */
  private int find(byte[] run, byte[] text, int from, int to) {
    if (!hasUnderscore) {
      int start = Utf8.indexOf(text, from, to, run, 0, run.length);
      return start < 0 ? -1 : start + run.length;
    }
    int end = -1;
    for (int start = from;
        end < 0 && start + run.length <= to;
        start = Utf8.next(text, start, to)) {
      end = matchAt(run, text, start, to);
    }
    return end;
  }

  private static boolean endsWith(byte[] run, byte[] text, int from, int to) {
    int at = to;
    for (int i = run.length - 1; i >= 0; i--) {
      if (at == from || (run[i] != text[at - 1] && run[i] != ANY)) {
        return false;
      }
      at = run[i] == ANY ? Utf8.previous(text, from, at) : at - 1;
    }
    return true;
  }
}
