package px.catalog;

/**
 * A database and the server that holds it.
 *
 * @param encoding PostgreSQL's name, such as {@code UTF8}
 * @param serverVersion {@code server_version_num}
 */
public record Database(int oid, String name, String encoding, int serverVersion, int blockSize) {}
