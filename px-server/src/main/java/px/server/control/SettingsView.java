package px.server.control;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import px.parser.command.ControlStatement.TableName;
import px.parser.command.Edit;
import px.server.session.ClientSession;
import px.server.settings.PxSettings;
import px.server.settings.Setting;
import px.server.settings.ValueType;

/** Adds px's settings to {@code pg_settings}, for a statement that looks for them there. */
record SettingsView(SettingValues values) {
  private static final String WITH_PX =
      "(SELECT * FROM pg_catalog.pg_settings UNION ALL SELECT * FROM"
          + " pg_catalog.jsonb_populate_recordset(NULL::pg_catalog.pg_settings,"
          + " pg_catalog.current_setting('px.pg_settings')::pg_catalog.jsonb))";

  static Edit edit(TableName name) {
    return new Edit(name.span(), name.hasAlias() ? WITH_PX : WITH_PX + " AS pg_settings");
  }

  void publish(ClientSession session) {
    PxSettings settings = values.effective(session);
    List<Map<String, Object>> rows =
        Stream.of(Setting.values())
            .filter(setting -> setting != Setting.ENABLE_HINT)
            .map(setting -> row(setting, settings.show(setting)))
            .toList();
    JsonRows.publish(session, "pg_settings", rows);
  }

  private static Map<String, Object> row(Setting setting, String value) {
    var row = new LinkedHashMap<String, Object>();
    row.put("name", setting.sqlName());
    row.put("setting", value);
    row.put("boot_val", setting.defaultValue());
    row.put("category", "Parallel Execution");
    row.put("short_desc", setting.description());
    row.put(
        "context",
        switch (setting.scope()) {
          case SESSION, CAPPED -> "user";
          case SERVER -> "sighup";
          case WORKER -> "postmaster";
        });
    switch (setting.type()) {
      case ValueType.Bool _ -> row.put("vartype", "bool");
      case ValueType.Names _ -> row.put("vartype", "string");
      case ValueType.Choice choice -> {
        row.put("vartype", "enum");
        row.put("enumvals", choice.words());
      }
      case ValueType.Quantity quantity -> {
        row.put("vartype", "integer");
        row.put("setting", quantity.amount(setting.sqlName(), value));
        row.put("boot_val", quantity.amount(setting.sqlName(), setting.defaultValue()));
        row.put("min_val", quantity.min());
        row.put("max_val", quantity.max());
        if (!quantity.units().base().isEmpty()) {
          row.put("unit", quantity.units().base());
        }
      }
    }
    return row;
  }
}
