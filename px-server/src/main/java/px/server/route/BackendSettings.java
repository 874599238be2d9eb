package px.server.route;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.plan.SessionSettings;
import px.server.settings.Setting;

/** The settings of PostgreSQL's own that a PX query depends on, as the backend has them now. */
final class BackendSettings {
  /** Settings that change what SQL means, with the only values under which PX runs. */
  private static final ImmutableMap<String, String> ASSUMED =
      ImmutableMap.of(
          "transform_null_equals", "off", "quote_all_identifiers", "off", "array_nulls", "on");

  private static final List<String> NAMES =
      ImmutableList.<String>builder()
          .addAll(Setting.OF_SESSION.stream().map(Setting::placeholder).toList())
          .addAll(SessionSettings.NAMES)
          .add("statement_timeout", "transaction_isolation", "transaction_read_only")
          .add("max_prepared_transactions", "is_superuser")
          .addAll(ASSUMED.keySet())
          .add("client_encoding", "standard_conforming_strings")
          .build();

  static final String QUERY = KnownSettings.query(NAMES);

  private static final Pattern AMOUNT = Pattern.compile("(\\d+)(ms|s|min|h|d|)");

  private final Map<String, String> values = new HashMap<>();

  /** Reads the answer to {@link #QUERY}, which also brings px's own settings up to date. */
  BackendSettings(Helpers.Step answer, KnownSettings known) {
    List<List<@Nullable String>> rows = answer.rows();
    known.accept(rows);
    for (int i = Setting.OF_SESSION.size(); i < NAMES.size(); i++) {
      values.put(NAMES.get(i), requireNonNull(rows.get(i).getFirst()));
    }
  }

  String get(String name) {
    return requireNonNull(values.get(name));
  }

  boolean isOn(String name) {
    return get(name).equals("on");
  }

  /** Names a setting whose value PX cannot honour, if there is one. */
  Optional<String> unusual() {
    return ASSUMED.keySet().stream()
        .filter(name -> !get(name).equals(ASSUMED.get(name)))
        .map(name -> name + " is " + get(name))
        .findFirst();
  }

  Duration statementTimeout() {
    return duration(get("statement_timeout"));
  }

  /** Those on which values and their text depend. */
  SessionSettings ofValues() {
    return new SessionSettings(Map.copyOf(Maps.toMap(SessionSettings.NAMES, this::get)));
  }

  /** Reads a time as SHOW prints it. */
  static Duration duration(String shown) {
    Matcher parts = AMOUNT.matcher(shown);
    if (!parts.matches()) {
      throw new IllegalArgumentException("not a duration: " + shown);
    }
    long amount = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "s" -> Duration.ofSeconds(amount);
      case "min" -> Duration.ofMinutes(amount);
      case "h" -> Duration.ofHours(amount);
      case "d" -> Duration.ofDays(amount);
      default -> Duration.ofMillis(amount);
    };
  }
}
