package px.parser.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query with the clauses that apply to its whole result.
 *
 * @param locking whether it has FOR UPDATE or one of its kin
 */
public record Query(With with, Body body, List<SortItem> orderBy, Limit limit, boolean locking) {

  /** The WITH clause, which may be empty. */
  public record With(boolean recursive, List<CommonTable> tables) {
    public static final With NONE = new With(false, List.of());
  }

  /** One query of a WITH clause. */
  public record CommonTable(
      String name, List<String> columns, Materialization materialization, Query query) {}

  /** What a WITH query says about being computed once. */
  public enum Materialization {
    DEFAULT,
    ALWAYS,
    NEVER
  }

  /** LIMIT, OFFSET and FETCH FIRST. */
  public record Limit(@Nullable Expression count, @Nullable Expression offset, boolean withTies) {
    public static final Limit NONE = new Limit(null, null, false);
  }

  /** What produces the rows. */
  public sealed interface Body {}

  /**
   * A SELECT block; {@code TABLE t} is {@code SELECT * FROM t}.
   *
   * @param distinct true for DISTINCT, with or without ON
   * @param distinctGroups true for GROUP BY DISTINCT
   */
  public record Select(
      boolean distinct,
      List<Expression> distinctOn,
      List<Target> targets,
      List<FromItem> from,
      @Nullable Expression where,
      List<Grouping> groupBy,
      boolean distinctGroups,
      @Nullable Expression having,
      List<NamedWindow> windows)
      implements Body {}

  /** A VALUES list. */
  public record Values(List<List<Expression>> rows) implements Body {}

  /** UNION, INTERSECT or EXCEPT. */
  public record SetOperation(SetOperator operator, boolean all, Query left, Query right)
      implements Body {}

  /** The set operators. */
  public enum SetOperator {
    UNION,
    INTERSECT,
    EXCEPT
  }

  /** An item of the select list. */
  public record Target(Expression expression, @Nullable String alias) {}

  /** An entry of the WINDOW clause. */
  public record NamedWindow(String name, Window window) {}

  /** An element of GROUP BY. */
  public sealed interface Grouping {
    /** Keys that go together: one expression, a list in parentheses, or none. */
    record Keys(List<Expression> expressions) implements Grouping {}

    record Rollup(List<Keys> steps) implements Grouping {}

    record Cube(List<Keys> dimensions) implements Grouping {}

    record Sets(List<Grouping> sets) implements Grouping {}
  }

  /** A query that is only its body. */
  public static Query of(Body body) {
    return new Query(With.NONE, body, List.of(), Limit.NONE, false);
  }
}
