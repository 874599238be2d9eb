package px.server.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Files that the build copies into the jar, such as {@code sql/roles.sql}. */
public final class Bundled {
  private Bundled() {}

  public static String text(String path) {
    try {
      return Resources.toString(Resources.getResource(Bundled.class, "/px/" + path), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
