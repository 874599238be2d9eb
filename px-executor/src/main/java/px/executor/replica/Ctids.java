package px.executor.replica;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.StringJoiner;

/** Writes SQL that picks a table's rows by where they lie. */
public final class Ctids {
  private Ctids() {}

  /** A condition for the blocks from {@code first} up to, but not including, {@code end}. */
  public static String range(String ctid, int first, int end) {
    return ctid + " >= '(" + first + ",0)'::tid AND " + ctid + " < '(" + end + ",0)'::tid";
  }

  /**
   * A FROM list whose table {@code t} has the {@code ctid} and the columns of the rows in some
   * ascending blocks, in order. OFFSET keeps the planner from any plan but a scan of each run.
   */
  public static String rowsOf(String table, int[] blocks) {
    var firsts = new StringJoiner(",", "'{", "}'::tid[]");
    var ends = new StringJoiner(",", "'{", "}'::tid[]");
    for (int i = 0; i < blocks.length; i++) {
      if (i == 0 || blocks[i - 1] != blocks[i] - 1) {
        firsts.add("\"(" + blocks[i] + ",0)\"");
      }
      if (i == blocks.length - 1 || blocks[i + 1] != blocks[i] + 1) {
        ends.add("\"(" + (blocks[i] + 1) + ",0)\"");
      }
    }
    // No table has a column with the name of a system column.
    return "unnest(%s, %s) r(cmin, cmax), LATERAL (SELECT ctid, * FROM ONLY %s b WHERE b.ctid >= r.cmin AND b.ctid < r.cmax OFFSET 0) t"
        .formatted(firsts, ends, table);
  }

  /** A {@code tid[]} of values in the form of {@link CopyRows#takeCtid}. */
  public static String array(long[] ctids) {
    return Arrays.stream(ctids)
        .mapToObj(ctid -> "\"(" + (ctid >>> Short.SIZE) + "," + (ctid & 0xffff) + ")\"")
        .collect(joining(",", "'{", "}'::tid[]"));
  }
}
