package px.plan;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The client's settings on which values and their text depend.
 *
 * @param values each of {@link #NAMES}, as {@code current_setting} gives it
 */
public record SessionSettings(Map<String, String> values) {
  public static final List<String> NAMES =
      List.of(
          "TimeZone",
          "DateStyle",
          "IntervalStyle",
          "extra_float_digits",
          "bytea_output",
          "timezone_abbreviations",
          "lc_monetary",
          "lc_numeric",
          "lc_time");

  public String get(String name) {
    return Objects.requireNonNull(values.get(name), name);
  }
}
