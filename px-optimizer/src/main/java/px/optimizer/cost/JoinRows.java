package px.optimizer.cost;

import java.util.List;
import px.plan.JoinKind;
import px.plan.Plans;

/** How many rows a join outputs. */
public final class JoinRows {
  /** Anti joins are asked because their result is expected to be small, not empty. */
  private static final double LEAST_UNMATCHED = 0.1;

  private JoinRows() {}

  /** The two sides of an equality. */
  public record Key(Spread left, Spread right) {
    Key flipped() {
      return new Key(/* left= */ right, /* right= */ left);
    }
  }

  /**
   * Estimates a join.
   *
   * @param residual the selectivity of its other conditions
   */
  public static double of(
      JoinKind kind, double left, double right, List<Key> keys, double residual) {
    double pairs = left * right * selectivity(keys) * residual;
    double rows =
        switch (kind) {
          case INNER -> pairs;
          case LEFT -> Math.max(pairs, left);
          case RIGHT -> Math.max(pairs, right);
          case FULL -> Math.max(pairs, Math.max(left, right));
          case SEMI -> left * matchedShare(right, keys, residual);
          case ANTI -> left * Math.max(LEAST_UNMATCHED, 1 - matchedShare(right, keys, residual));
          case RIGHT_SEMI ->
              of(JoinKind.SEMI, right, left, Plans.map(keys, Key::flipped), residual);
          case RIGHT_ANTI ->
              of(JoinKind.ANTI, right, left, Plans.map(keys, Key::flipped), residual);
          case MARK, NULL_AWARE_MARK -> left;
          case RIGHT_MARK -> right;
        };
    return Math.clamp(rows, 1, 1e30);
  }

  /** The share of left rows that have a match among so many right rows. */
  public static double matchedShare(double right, List<Key> keys, double residual) {
    double share = Math.min(1, right * selectivity(keys) * residual);
    for (Key key : keys) {
      share = Math.min(share, key.right().distinct() / key.right().domain());
    }
    return share;
  }

  /**
   * Keys count as independent, but several between the same two tables are taken for one composite
   * key, which has no more values than the smaller table has rows.
   */
  private static double selectivity(List<Key> keys) {
    double selectivity = 1;
    boolean[] counted = new boolean[keys.size()];
    for (int i = 0; i < keys.size(); i++) {
      if (counted[i]) {
        continue;
      }
      Key key = keys.get(i);
      double single = values(key);
      double combined = single;
      for (int j = i + 1; j < keys.size(); j++) {
        Key other = keys.get(j);
        if (isSameScan(key.left(), other.left()) && isSameScan(key.right(), other.right())) {
          counted[j] = true;
          single = Math.max(single, values(other));
          combined *= values(other);
        }
      }
      double smallerTable = Math.min(tableRows(key.left()), tableRows(key.right()));
      selectivity *= (1 - key.left().nullFraction()) * (1 - key.right().nullFraction());
      selectivity /= Math.max(single, Math.min(combined, smallerTable));
    }
    return selectivity;
  }

  private static double values(Key key) {
    return Math.max(key.left().domain(), key.right().domain());
  }

  private static boolean isSameScan(Spread first, Spread second) {
    return first.source() != null
        && second.source() != null
        && first.source().scan() == second.source().scan();
  }

  private static double tableRows(Spread spread) {
    return spread.source() == null ? Double.MAX_VALUE : spread.source().rows();
  }
}
