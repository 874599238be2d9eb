package px.parser.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What follows OVER.
 *
 * @param base the window of the WINDOW clause that this one is, or builds on
 */
public record Window(
    @Nullable String base,
    List<Expression> partitionBy,
    List<SortItem> orderBy,
    @Nullable Frame frame) {

  /** A frame clause. */
  public record Frame(Unit unit, Bound start, Bound end, Exclusion exclusion) {}

  /** What a frame's offsets count. */
  public enum Unit {
    ROWS,
    RANGE,
    GROUPS
  }

  /** One end of a frame; only PRECEDING and FOLLOWING have an offset. */
  public record Bound(BoundKind kind, @Nullable Expression offset) {}

  /** Where a frame starts or ends. */
  public enum BoundKind {
    UNBOUNDED_PRECEDING,
    PRECEDING,
    CURRENT_ROW,
    FOLLOWING,
    UNBOUNDED_FOLLOWING
  }

  /** The EXCLUDE clause. */
  public enum Exclusion {
    NO_OTHERS,
    CURRENT_ROW,
    GROUP,
    TIES
  }
}
