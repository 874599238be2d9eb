package px.plan;

/** Orders by the default btree operators of the column's type, under its collation. */
public record SortKey(Column column, boolean descending, boolean nullsFirst) {
  public static SortKey ascending(Column column) {
    return new SortKey(column, false, false);
  }

  /** The same direction on another column. */
  public SortKey on(Column other) {
    return new SortKey(other, descending, nullsFirst);
  }

  /** An item of ORDER BY, given the column's text. */
  public String sql(String columnSql) {
    return columnSql + (descending ? " DESC" : "") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
  }
}
