package px.server.cluster;

import com.google.common.base.Ascii;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import px.catalog.SqlError;
import px.server.config.ConfigException;
import px.server.settings.Setting;
import px.server.settings.SettingNames;

/**
 * The values of {@code --set}. A {@code polar_*} setting goes to the px process that reads it, a
 * name that starts with {@code coordinator.} or {@code worker.} to that configuration file, and any
 * other to every PostgreSQL server.
 */
public record Overrides(Map<String, String> values) {
  public static final Overrides NONE = new Overrides(Map.of());

  /** Who gets a value. */
  public enum Target {
    POSTGRES,
    COORDINATOR,
    WORKER
  }

  public Overrides {
    var checked = new TreeMap<String, String>();
    values.forEach((name, value) -> checked.put(check(Ascii.toLowerCase(name), value), value));
    values = checked;
  }

  private static String check(String name, String value) {
    if (!name.matches("[a-z_][a-z0-9_.]*") || name.startsWith("include")) {
      throw new ConfigException("invalid configuration parameter name \"%s\"".formatted(name));
    }
    try {
      Optional<Setting> setting = SettingNames.resolve(name);
      setting.ifPresent(known -> known.normalize(known.correctCase(value)));
      return setting.map(Setting::sqlName).orElse(name);
    } catch (SqlError e) {
      throw new ConfigException(e.getMessage(), e);
    }
  }

  /** These values, under later ones. */
  Overrides and(Overrides later) {
    var merged = new TreeMap<>(values);
    merged.putAll(later.values);
    return new Overrides(merged);
  }

  public Map<String, String> of(Target target) {
    var chosen = new TreeMap<String, String>();
    values.forEach((name, value) -> {
      if (targetOf(name) == target) {
        chosen.put(name.replaceFirst("^(coordinator|worker)\\.", ""), value);
      }
    });
    return chosen;
  }

  private static Target targetOf(String name) {
    Optional<Setting.Scope> scope = Setting.named(name).map(Setting::scope);
    if (name.startsWith("worker.") || scope.equals(Optional.of(Setting.Scope.WORKER))) {
      return Target.WORKER;
    }
    return name.startsWith("coordinator.") || scope.isPresent()
        ? Target.COORDINATOR
        : Target.POSTGRES;
  }
}
