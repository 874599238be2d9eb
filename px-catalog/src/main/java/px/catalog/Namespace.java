package px.catalog;

/** A schema. */
public record Namespace(int oid, String name, int owner) {}
