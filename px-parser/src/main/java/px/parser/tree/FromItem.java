package px.parser.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An item of FROM. */
public sealed interface FromItem {
  /** A new name for an item, and for its first columns. */
  record Alias(String name, List<String> columns) {}

  /** A table, a view or a WITH query; {@code sampled} is true under TABLESAMPLE. */
  record Table(List<String> name, boolean only, boolean sampled, @Nullable Alias alias)
      implements FromItem {}

  record Subquery(Query query, boolean lateral, @Nullable Alias alias) implements FromItem {}

  /**
   * One function, or several under ROWS FROM.
   *
   * @param definesColumns whether a list gives the types of the columns
   */
  record Functions(
      List<Expression> calls, boolean ordinality, boolean definesColumns, @Nullable Alias alias)
      implements FromItem {}

  record Join(
      JoinType type, FromItem left, FromItem right, Condition condition, @Nullable Alias alias)
      implements FromItem {}

  /** CROSS JOIN is an inner join. */
  enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL
  }

  /** How a join matches rows. */
  sealed interface Condition {
    record Cross() implements Condition {}

    record Natural() implements Condition {}

    record On(Expression expression) implements Condition {}

    record Using(List<String> columns, @Nullable String alias) implements Condition {}
  }
}
