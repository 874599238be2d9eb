package px.executor.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.Kind;

/** LIKE, and ILIKE where only ASCII letters have a case. */
final class Like {
  private Like() {}

  static void register(Registry registry) {
    registry.add("textlike namelike", site -> like(site, site.constant(1), true));
    registry.add("textnlike namenlike", site -> like(site, site.constant(1), false));
    registry.add("texticlike nameiclike", site -> ignoringCase(site, true));
    registry.add("texticnlike nameicnlike", site -> ignoringCase(site, false));
  }

  private static @Nullable Kernel like(Site site, @Nullable String constant, boolean wanted) {
    if (!site.isDeterministic()) {
      return null;
    }
    if (constant == null) {
      var text = new Slice();
      var source = new Slice();
      return RowKernels.toWord(
          (in, row) -> {
            source.of(in[1], row);
            LikePattern pattern = LikePattern.of(source.bytes, source.start, source.end);
            if (pattern == null) {
              throw new Declined();
            }
            text.of(in[0], row);
            return RowKernels.word(pattern.matches(text.bytes, text.start, text.end) == wanted);
          });
    }
    byte[] source = constant.getBytes(UTF_8);
    LikePattern pattern = LikePattern.of(source, 0, source.length);
    return pattern == null ? null : (in, count, out) -> match(pattern, wanted, in[0], count, out);
  }

  /**
   * Where the rows lie close together in their heap, it is searched as a whole for bytes that any
   * match must contain, and only the rows that have them are matched.
   */
  private static void match(
      LikePattern pattern, boolean wanted, Vector text, int count, Vector out) {
    Heap heap = text.heap();
    byte[] bytes = heap.bytes();
    byte[] clue = isCompact(text, count) ? pattern.clue() : new byte[0];
    int last = heap.end(text.code(count - 1));
    int nextClue = -1;
    long[] words = out.words();
    for (int row = 0; row < count; row++) {
      int code = text.code(row);
      int start = heap.start(code);
      int end = heap.end(code);
      if (nextClue < start && clue.length > 0) {
        int found = Utf8.indexOf(bytes, start, last, clue, 0, clue.length);
        nextClue = found < 0 ? Integer.MAX_VALUE : found;
      }
      words[row] =
          RowKernels.word((nextClue <= end && pattern.matches(bytes, start, end)) == wanted);
    }
    out.setBounds(0, 1);
  }

  /** Whether the codes ascend and skip few entries. */
  private static boolean isCompact(Vector text, int count) {
    long[] codes = text.words();
    long steps = 0;
    for (int row = 1; row < count; row++) {
      steps |= codes[row] - codes[row - 1];
    }
    return steps >= 0 && codes[count - 1] - codes[0] < 4L * count;
  }

  private static @Nullable Kernel ignoringCase(Site site, boolean wanted) {
    String constant = site.constant(1);
    if (!site.hasAsciiCase() || constant == null) {
      return null;
    }
    Kernel like = like(site, Ascii.toLowerCase(constant), wanted);
    if (like == null) {
      return null;
    }
    Kernel lower = TextKernels.changeCase('A');
    Vector[] lowered = {new Vector(Kind.TEXT)};
    return (in, count, out) -> {
      lowered[0].reset();
      lower.apply(in, count, lowered[0]);
      like.apply(lowered, count, out);
    };
  }
}
