package px.catalog;

/**
 * A column that has not been dropped.
 *
 * @param number {@code attnum}, from 1, with gaps where columns were dropped
 * @param virtual computed on reading, by an expression of the table's owner
 */
public record Attribute(
    int number,
    String name,
    int type,
    int typmod,
    int collation,
    boolean notNull,
    boolean virtual) {}
