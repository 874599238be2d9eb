package px.plan.value;

/**
 * A time zone, on microseconds since 2000-01-01. Its rules are the server's: Java's own differ from
 * them by release, and before 1970 by how the server's were built.
 */
@FunctionalInterface
public interface Zone {
  Zone UTC = _ -> 0;

  /** Seconds east of Greenwich at a finite instant. */
  int offsetAt(long instant);

  default long toLocal(long instant) {
    return instant + offsetAt(instant) * Calendar.SECOND;
  }

  /**
   * A reading that a clock change skipped takes the offset from before it, and one that came twice
   * the offset from after it. Like PostgreSQL, this takes changes to be two days apart or more.
   */
  default long toInstant(long local) {
    int before = offsetAt(local - Calendar.DAY);
    int after = offsetAt(local + Calendar.DAY);
    long early = local - before * Calendar.SECOND;
    long late = local - after * Calendar.SECOND;
    return before == after || offsetAt(late) == after ? late : early;
  }
}
