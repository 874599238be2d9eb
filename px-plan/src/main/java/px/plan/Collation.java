package px.plan;

/**
 * A collation, as far as the engine needs to know it.
 *
 * @param sqlName qualified and quoted, ready to follow {@code COLLATE}
 * @param deterministic equal only when the bytes are equal
 * @param bytewise ordered as the bytes are
 * @param asciiCase only ASCII letters have a case
 */
public record Collation(
    int oid, String sqlName, boolean deterministic, boolean bytewise, boolean asciiCase) {
  public static final Collation C = new Collation(950, "pg_catalog.\"C\"", true, true, true);

  /** The largest set of strings whose order, as PostgreSQL told it, a process remembers. */
  public static final int MOST_REMEMBERED = 1 << 15;
}
