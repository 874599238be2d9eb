package px.server.node;

import com.google.common.math.IntMath;
import java.util.stream.IntStream;

/**
 * Gives each granule a home among some nodes, by rendezvous hashing: every node scores the granule
 * and the highest wins. So when a node comes or goes, only its own share moves.
 *
 * <p>Random scores would split 200 granules 107 to 93 on an ordinary day, and the query waits for
 * the larger share. Instead each node's score steps round a circle by the square root of a prime of
 * its own, which keeps two nodes within a few granules of even, at any length of table.
 */
public final class Homes {
  private static final long[] STEPS =
      IntStream.iterate(2, n -> n + 1)
          .filter(IntMath::isPrime)
          .filter(prime -> prime != 3) // Its root and 5's differ by almost exactly a half.
          .limit(1024)
          .mapToLong(prime -> (long) (Math.sqrt(prime) % 1 * 0x1p62) << 2)
          .toArray();

  private final long[] starts;
  private final long[] steps;

  /**
   * The homes of one table.
   *
   * @param ordinals each node's {@link Node#ordinal}
   * @param table any number that tells the table from others, so that small tables spread out
   */
  public Homes(int[] ordinals, long table) {
    starts = new long[ordinals.length];
    steps = new long[ordinals.length];
    for (int i = 0; i < ordinals.length; i++) {
      starts[i] = mix(mix(table) + ordinals[i]);
      steps[i] = STEPS[ordinals[i] % STEPS.length];
    }
  }

  /** The position of the granule's home among the ordinals. */
  public int of(long granule) {
    int home = 0;
    for (int i = 1; i < steps.length; i++) {
      if (starts[i] + granule * steps[i] > starts[home] + granule * steps[home]) {
        home = i;
      }
    }
    return home;
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 31)) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
    return mixed ^ (mixed >>> 32);
  }
}
