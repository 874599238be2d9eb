package px.plan;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Text such as {@code 'today'} reads as the time of the transaction that casts it. Only the
 * client's own backend has the right time, and a cached value would go stale.
 */
public final class ClockWords {
  /** The date and time types, and their arrays, ranges and multiranges. */
  private static final Set<Integer> READ_THE_CLOCK =
      Set.of(
          1082, 1083, 1114, 1184, 1266, 1115, 1182, 1183, 1185, 1270, 3908, 3910, 3912, 4533, 4534,
          4535);

  private ClockWords() {}

  /** Whether reading text as that built-in type can look at the clock. */
  public static boolean canOccurIn(int type) {
    return READ_THE_CLOCK.contains(type);
  }

  /**
   * For a cast that could read such a word, SQL that fails on it instead, so that the primary runs
   * the query.
   */
  public static Optional<Expr.Sql> refusedIn(Expr.Convert cast) {
    if (!canOccurIn(cast.type().oid())) {
      return Optional.empty();
    }
    List<String> fragments =
        List.of(
            "pg_catalog.regexp_replace(",
            "::pg_catalog.text COLLATE pg_catalog.\"C\", %s, %s, %s)::%s"
                .formatted(
                    text("now|today|tomorrow|yesterday"),
                    text("x"),
                    text("i"),
                    cast.type().sqlName()));
    return Optional.of(new Expr.Sql(fragments, List.of(cast.operand()), cast.type()));
  }

  private static String text(String value) {
    return "'" + value + "'::pg_catalog.text";
  }
}
