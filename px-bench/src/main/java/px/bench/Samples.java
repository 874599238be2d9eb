package px.bench;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.List;

/** Measurements of one thing. Each summary is NaN when there are none. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  synchronized void add(double value) {
    if (!Double.isNaN(value)) {
      values.add(value);
    }
  }

  synchronized int count() {
    return values.size();
  }

  double median() {
    return percentile(50);
  }

  synchronized double percentile(int percent) {
    return values.isEmpty() ? Double.NaN : Quantiles.percentiles().index(percent).compute(values);
  }

  synchronized double geometricMean() {
    return Math.exp(values.stream().mapToDouble(Math::log).average().orElse(Double.NaN));
  }
}
