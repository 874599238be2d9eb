package px.server.control;

import java.util.List;
import px.server.session.ClientSession;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Hands rows to the statement that the primary is about to run, as JSON in a placeholder. */
public final class JsonRows {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .build();

  private JsonRows() {}

  /** Records' components become keys in snake case. */
  public static String text(Object rows) {
    return JSON.writeValueAsString(rows);
  }

  static void publish(ClientSession session, String view, List<?> rows) {
    SettingValues.setLocally(session, "px." + view, text(rows));
  }
}
