package px.executor.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import org.jspecify.annotations.Nullable;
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
      return RowKernels.toWord((in, row) -> {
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
    return pattern == null ? null : new ConstantLike(pattern, wanted);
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
