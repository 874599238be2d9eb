package px.server.testing;

import org.jspecify.annotations.Nullable;
import px.executor.output.TextWriters;
import px.executor.vector.Vector;
import px.plan.Type;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/** Shows the engine's values to a test. */
public final class Vectors {
  private Vectors() {}

  /** As the text of a constant would be; null for NULL. */
  public static @Nullable String text(Type type, Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    var text = new ValueBuffer();
    TextWriters.CANONICAL.of(type, () -> Zone.UTC).write(vector, row, text);
    return text.toString();
  }
}
