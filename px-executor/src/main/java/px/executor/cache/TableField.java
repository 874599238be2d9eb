package px.executor.cache;

/** One column of one table, over all its granules. */
public record TableField(CachedTable table, FieldKey field) {}
