package px.catalog;

/**
 * A column that has not been dropped.
 *
 * @param number {@code attnum}, from 1, with gaps where columns were dropped
 */
public record Attribute(
    int number, String name, int type, int typmod, int collation, boolean notNull) {}
