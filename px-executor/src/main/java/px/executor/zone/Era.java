package px.executor.zone;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.executor.run.Replica;
import px.executor.vector.Vector;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Type;

/**
 * A zone's offsets during some eight years.
 *
 * @param starts in seconds since 2000, when each offset comes into force, and last the era's end
 */
@SuppressWarnings("ArrayRecordComponent")
record Era(long[] starts, int[] offsets) {
  static final int BITS = 28;

  /** A day and a half: no zone has left an offset and returned to it sooner. */
  private static final int FIRST_STEP = 1 << 17;

  /** Halves each span whose ends differ, down to a second, and lists seconds and their offsets. */
  private static final String SURVEY =
      """
      (WITH RECURSIVE era (first, zone) AS (SELECT ?, ?),
       span (at, width) AS (
           SELECT t, STEP FROM era, generate_series(0, LENGTH - 1, STEP) g, LATERAL (VALUES (first + g)) s (t)
           WHERE OFFSET[t] <> OFFSET[t + STEP]
         UNION ALL
           SELECT t, width / 2 FROM era, span, LATERAL (VALUES (at), (at + width / 2)) s (t)
           WHERE width > 1 AND OFFSET[t] <> OFFSET[t + width / 2])
       SELECT string_agg(concat(t, ' ', OFFSET[t]), ' ' ORDER BY t)
       FROM era, LATERAL (SELECT first UNION SELECT at + 1 FROM span WHERE width = 1) s (t)
       WHERE t < first + LENGTH)
      """
          .replace("STEP", Integer.toString(FIRST_STEP))
          .replace("LENGTH", Integer.toString(1 << BITS));

  private static final List<String> IN_SESSION_ZONE =
      survey("date_part('timezone', to_timestamp($1 + 946684800))::int");
  private static final List<String> IN_NAMED_ZONE =
      survey(
          "(date_part('epoch', timezone(zone, to_timestamp($1 + 946684800))) - ($1 +"
              + " 946684800))::int");

  private static List<String> survey(String offset) {
    return List.of(SURVEY.replaceAll("OFFSET\\[(.*?)]", offset).split("\\?", -1));
  }

  /** Asks the server about a zone, or without a name about the session's. */
  static Era fetch(long number, @Nullable String name, Replica replica) {
    var first = new Vector(Kind.INT8, 1);
    first.words()[0] = number << BITS;
    var zone = new Vector(Kind.TEXT, 1);
    zone.writableHeap().add(name == null ? new byte[0] : name.getBytes(StandardCharsets.UTF_8));
    var sql =
        new Expr.Sql(
            name == null ? IN_SESSION_ZONE : IN_NAMED_ZONE,
            List.of(Exprs.nullOf(Type.INT8), Exprs.nullOf(Type.TEXT)),
            Type.TEXT);
    Vector answer = replica.evaluate(sql, List.of(first, zone), 1);
    long[] pairs =
        Arrays.stream(answer.heap().text(answer.code(0)).split(" "))
            .mapToLong(Long::parseLong)
            .toArray();
    int count = pairs.length / 2;
    return new Era(
        IntStream.rangeClosed(0, count)
            .mapToLong(i -> i < count ? pairs[2 * i] : (number + 1) << BITS)
            .toArray(),
        IntStream.range(0, count).map(i -> (int) pairs[2 * i + 1]).toArray());
  }

  boolean contains(long second) {
    return second >= starts[0] && second < starts[offsets.length];
  }

  /** Which of its offsets holds at that second. */
  int periodOf(long second) {
    int found = Arrays.binarySearch(starts, second);
    return found >= 0 ? found : -found - 2;
  }
}
