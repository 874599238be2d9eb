package px.hints;

import java.util.List;
import java.util.stream.Stream;

/**
 * A join order. {@code Leading(a b c)} is the tree {@code ((a b) c)} with either side free to be
 * the inner one; {@code Leading(((a b) c))} is the same tree, {@code directed}.
 */
public record Leading(Pair tree, boolean directed) {
  /** A relation, or the join of two trees. */
  public sealed interface Tree {
    /** The aliases in this tree, from left to right. */
    List<String> relations();
  }

  /** A relation, by its alias. */
  public record Relation(String alias) implements Tree {
    @Override
    public List<String> relations() {
      return List.of(alias);
    }
  }

  /** A join, whose inner side is the one that a hash join builds. */
  public record Pair(Tree outer, Tree inner) implements Tree {
    @Override
    public List<String> relations() {
      return Stream.concat(outer.relations().stream(), inner.relations().stream()).toList();
    }
  }
}
