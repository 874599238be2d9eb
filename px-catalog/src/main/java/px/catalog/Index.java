package px.catalog;

import java.util.List;

/**
 * A valid index.
 *
 * @param method the access method, such as {@code btree}
 * @param columns the key's attribute numbers; 0 stands for an expression
 * @param unique no two rows share a key without NULLs, at any moment and under each column's own
 *     equality
 * @param partial it has a WHERE clause
 */
public record Index(
    String method, List<Integer> columns, boolean unique, boolean primary, boolean partial) {}
