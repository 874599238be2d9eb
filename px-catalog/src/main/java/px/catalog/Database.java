package px.catalog;

/**
 * A database, and the size of its blocks.
 *
 * @param encoding PostgreSQL's name, such as {@code UTF8}
 */
public record Database(int oid, String name, String encoding, int blockSize) {}
