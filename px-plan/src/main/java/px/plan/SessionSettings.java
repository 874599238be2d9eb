package px.plan;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The client's settings on which values and their text depend.
 *
 * @param values each of {@link #NAMES}, as {@code current_setting} gives it
 */
public record SessionSettings(Map<String, String> values) {
  private static final String VERSION = "server_version_num";

  /** Those that a session can change. */
  public static final List<String> SETTABLE =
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

  public static final List<String> NAMES =
      Stream.concat(SETTABLE.stream(), Stream.of(VERSION)).toList();

  public int majorVersion() {
    return Integer.parseInt(get(VERSION)) / 10_000;
  }

  public String get(String name) {
    return Objects.requireNonNull(values.get(name), name);
  }
}
