package px.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The scripts of the sql/ folder, which the build copies into the jar. */
public final class SqlScripts {
  private SqlScripts() {}

  public static String read(String fileName) {
    try {
      return Resources.toString(
          Resources.getResource(SqlScripts.class, "/px/sql/" + fileName), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
