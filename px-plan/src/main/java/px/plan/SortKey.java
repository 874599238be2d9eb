package px.plan;

/** Orders by the default btree operators of the column's type, under its collation. */
public record SortKey(Column column, boolean descending, boolean nullsFirst) {
  public static SortKey ascending(Column column) {
    return new SortKey(column, false, false);
  }
}
