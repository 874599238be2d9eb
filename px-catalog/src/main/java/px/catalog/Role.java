package px.catalog;

/** A row of pg_roles. */
public record Role(int oid, String name, boolean superuser, boolean bypassesRowSecurity) {}
