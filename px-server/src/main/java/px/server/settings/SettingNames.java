package px.server.settings;

import com.google.common.base.Ascii;
import java.util.Optional;
import px.catalog.SqlError;
import px.catalog.SqlState;

/** Tells px's settings from PostgreSQL's, and where each may be set, in PostgreSQL's words. */
public final class SettingNames {
  private SettingNames() {}

  /**
   * The setting of this name, or nothing if the name is PostgreSQL's business. Throws for a
   * misspelt {@code polar_*} name.
   */
  public static Optional<Setting> resolve(String name) {
    Optional<Setting> setting = Setting.named(name);
    String lower = Ascii.toLowerCase(name);
    if (setting.isEmpty() && lower.startsWith("polar_") && !lower.contains(".")) {
      throw new SqlError(
          SqlState.UNDEFINED_OBJECT, "unrecognized configuration parameter \"%s\"".formatted(name));
    }
    return setting;
  }

  /** Throws unless SET, a hint, ALTER ROLE or ALTER DATABASE may change the setting. */
  public static void checkSettableInSession(Setting setting) {
    checkSettableOnServer(setting);
    if (setting.scope() == Setting.Scope.SERVER) {
      throw new SqlError(
          SqlState.CANT_CHANGE_RUNTIME_PARAM,
          "parameter \"%s\" cannot be changed now".formatted(setting.sqlName()));
    }
  }

  /** Throws unless ALTER SYSTEM may change the setting. */
  public static void checkSettableOnServer(Setting setting) {
    if (setting.scope() == Setting.Scope.WORKER) {
      throw new SqlError(
              SqlState.CANT_CHANGE_RUNTIME_PARAM,
              "parameter \"%s\" cannot be changed".formatted(setting.sqlName()))
          .withHint("Set it in each worker's configuration file.");
    }
  }
}
