package px.executor.kernel;

import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Heap;

/**
 * What the statistical aggregates of floats follow from, by the Youngs-Cramer recurrence that
 * PostgreSQL uses, so that the same rows in the same order give the same bits.
 */
public final class Moments {
  private static final int BYTES = 8 * Double.BYTES;

  /** Up to here no sum of squares can overflow. */
  private static final double SAFE = 1e135;

  /** Nor, up to here, the product of two such sums. */
  private static final double SAFE_IN_PAIRS = 1e68;

  private double count;
  private double sumX;
  private double sumY;

  // Sums of products of distances from the means.
  private double xx;
  private double yy;
  private double xy;

  // The value of all rows, or NaN. The means of a constant's parts can differ by their rounding.
  private double onlyX;
  private double onlyY;

  /** How one aggregate follows from the moments; null stands for NULL. */
  private interface Formula {
    @Nullable Double of(Moments m);
  }

  private static final Map<String, Formula> FORMULAS =
      Map.ofEntries(
          Map.entry("var_pop", m -> m.xx / m.count),
          Map.entry("var_samp", m -> m.ofSample(m.xx / (m.count - 1))),
          Map.entry("variance", m -> m.ofSample(m.xx / (m.count - 1))),
          Map.entry("stddev_pop", m -> Math.sqrt(m.xx / m.count)),
          Map.entry("stddev_samp", m -> m.ofSample(Math.sqrt(m.xx / (m.count - 1)))),
          Map.entry("stddev", m -> m.ofSample(Math.sqrt(m.xx / (m.count - 1)))),
          Map.entry("covar_pop", m -> m.xy / m.count),
          Map.entry("covar_samp", m -> m.ofSample(m.xy / (m.count - 1))),
          Map.entry("corr", m -> m.xx == 0 || m.yy == 0 ? null : m.xy / Math.sqrt(m.xx * m.yy)),
          Map.entry("regr_avgx", m -> m.sumX / m.count),
          Map.entry("regr_avgy", m -> m.sumY / m.count),
          Map.entry("regr_sxx", m -> m.xx),
          Map.entry("regr_syy", m -> m.yy),
          Map.entry("regr_sxy", m -> m.xy),
          Map.entry("regr_slope", m -> m.xx == 0 ? null : m.xy / m.xx),
          Map.entry(
              "regr_intercept", m -> m.xx == 0 ? null : (m.sumY - m.sumX * m.xy / m.xx) / m.count),
          Map.entry(
              "regr_r2",
              m -> m.xx == 0 ? null : (Double) (m.yy == 0 ? 1 : m.xy * m.xy / (m.xx * m.yy))));

  /** The kernel that gives the aggregate of that name from moments; null if it is no statistic. */
  public static @Nullable Kernel statistic(String name) {
    Formula formula = FORMULAS.get(name);
    if (formula == null) {
      return null;
    }
    return (in, count, out) -> {
      for (int row = 0; row < count; row++) {
        Moments moments = read(in[0].heap(), in[0].code(row));
        Double result = moments.count == 0 ? null : formula.of(moments);
        if (result == null) {
          out.setNull(row);
        } else {
          out.words()[row] = RowKernels.bits(result);
        }
      }
    };
  }

  /** Tells whether the value is sure not to overflow anything. */
  public boolean add(double x) {
    onlyX = only(onlyX, x);
    count++;
    sumX += x;
    if (count > 1) {
      double dx = x * count - sumX;
      // PostgreSQL divides for one variable and multiplies for two, which round differently.
      xx += dx * dx / (count * (count - 1));
    }
    xx = Double.isFinite(x) ? xx : Double.NaN;
    return isSafe(x, SAFE);
  }

  public boolean add(double x, double y) {
    onlyX = only(onlyX, x);
    onlyY = only(onlyY, y);
    count++;
    sumX += x;
    sumY += y;
    if (count > 1) {
      double dx = x * count - sumX;
      double dy = y * count - sumY;
      double scale = 1 / (count * (count - 1));
      xx += dx * dx * scale;
      yy += dy * dy * scale;
      xy += dx * dy * scale;
    }
    xx = Double.isFinite(x) ? xx : Double.NaN;
    yy = Double.isFinite(y) ? yy : Double.NaN;
    xy = Double.isFinite(x) && Double.isFinite(y) ? xy : Double.NaN;
    return isSafe(x, SAFE_IN_PAIRS) && isSafe(y, SAFE_IN_PAIRS);
  }

  public void add(Moments other) {
    if (other.count == 0) {
      return;
    }
    onlyX = only(onlyX, other.onlyX);
    onlyY = only(onlyY, other.onlyY);
    double weight = count * other.count / (count + other.count);
    double dx = count > 0 && Double.isNaN(onlyX) ? sumX / count - other.sumX / other.count : 0;
    double dy = count > 0 && Double.isNaN(onlyY) ? sumY / count - other.sumY / other.count : 0;
    xx += other.xx + weight * dx * dx;
    yy += other.yy + weight * dy * dy;
    xy += other.xy + weight * dx * dy;
    count += other.count;
    sumX += other.sumX;
    sumY += other.sumY;
  }

  /** Returns the entry's code. */
  public int write(Heap heap) {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES);
    bytes.asDoubleBuffer().put(new double[] {count, sumX, sumY, xx, yy, xy, onlyX, onlyY});
    return heap.add(bytes.array());
  }

  public static Moments read(Heap heap, int code) {
    ByteBuffer bytes = ByteBuffer.wrap(heap.bytes(), heap.start(code), BYTES);
    var moments = new Moments();
    moments.count = bytes.getDouble();
    moments.sumX = bytes.getDouble();
    moments.sumY = bytes.getDouble();
    moments.xx = bytes.getDouble();
    moments.yy = bytes.getDouble();
    moments.xy = bytes.getDouble();
    moments.onlyX = bytes.getDouble();
    moments.onlyY = bytes.getDouble();
    return moments;
  }

  private double only(double before, double value) {
    return count == 0 || before == value ? value : Double.NaN;
  }

  private static boolean isSafe(double value, double limit) {
    return Math.abs(value) <= limit || !Double.isFinite(value);
  }

  private @Nullable Double ofSample(double value) {
    return count > 1 ? value : null;
  }
}
