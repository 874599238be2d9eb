package px.server.control;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import px.parser.command.ControlStatement.Level;
import px.server.settings.Setting;

/** px's settings in a startup packet: as parameters of their own, or in {@code PGOPTIONS}. */
final class StartupOptions {
  /** {@code -c name=value}, {@code -cname=value} or {@code --name=value}; a backslash escapes. */
  private static final Pattern OPTION =
      Pattern.compile("(?<!\\S)(?<!\\\\\\s)(?:-c\\s*+|--)([\\w.-]++)=((?:[^\\s\\\\]++|\\\\.)*+)");

  private StartupOptions() {}

  static Map<String, String> rewrite(Map<String, String> fromClient) {
    var toPrimary = new LinkedHashMap<String, String>();
    fromClient.forEach((name, value) -> {
      Optional<Setting> setting = Setting.ofSqlName(name);
      if (setting.isPresent()) {
        toPrimary.put(setting.get().placeholder(), stored(setting.get(), value));
      } else if (name.equals("options")) {
        toPrimary.put(
            name, OPTION.matcher(value).replaceAll(m -> Matcher.quoteReplacement(option(m))));
      } else {
        toPrimary.put(name, value);
      }
    });
    return toPrimary;
  }

  private static String option(MatchResult option) {
    String value = option.group(2).replaceAll("\\\\(.)", "$1");
    return Setting.ofSqlName(option.group(1).replace('-', '_'))
        .map(setting ->
            "-c %s=%s"
                .formatted(
                    setting.placeholder(),
                    stored(setting, value).replaceAll("[\\s\\\\]", "\\\\$0")))
        .orElse(option.group());
  }

  /** Node names are checked by each query: a client that has not logged in must not learn them. */
  private static String stored(Setting setting, String value) {
    SettingValues.checkLevel(setting, Level.SESSION);
    return setting.toStored(value);
  }
}
