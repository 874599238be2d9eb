package px.server.session;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of a Query or Parse message.
 *
 * @param text as the client sent it, in the client's encoding
 * @param declaredTypes the parameter types that Parse gave, 0 being "infer it"
 * @param command what px makes of it, if PostgreSQL cannot run it as it stands
 */
@SuppressWarnings("ArrayRecordComponent")
public record Statement(
    byte[] text, List<Integer> declaredTypes, Glance glance, @Nullable Command command) {
  static final Statement UNREAD = new Statement(new byte[0], List.of(), Glance.UNREAD, null);

  public boolean has(Glance.Trait trait) {
    return glance.has(trait);
  }
}
