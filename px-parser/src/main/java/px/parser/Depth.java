package px.parser;

import java.util.function.Supplier;

/** Holds the tree that is being built to {@link Parser#MAX_DEPTH}. */
final class Depth {
  private int depth;

  <T> T below(Supplier<T> builder) {
    return below(1, builder);
  }

  <T> T below(int levels, Supplier<T> builder) {
    depth += levels;
    if (depth > Parser.MAX_DEPTH) {
      throw Parser.tooDeep();
    }
    T built = builder.get();
    depth -= levels;
    return built;
  }
}
