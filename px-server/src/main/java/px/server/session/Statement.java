package px.server.session;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of a Query or Parse message.
 *
 * @param text as the client sent it, in the client's encoding
 * @param declaredTypes the parameter types that Parse gave, 0 being "infer it"
 * @param command what px makes of it, if PostgreSQL cannot run it as it stands
 * @param literalRules the session's {@link SessionState#literalRules} when it was parsed
 */
@SuppressWarnings("ArrayRecordComponent")
public record Statement(
    byte[] text,
    List<Integer> declaredTypes,
    Glance glance,
    @Nullable Command command,
    int literalRules) {
  static final Statement UNREAD = new Statement(new byte[0], List.of(), Glance.UNREAD, null, 0);

  /** Looks at one statement, or several, as the session would now read them. */
  public static Statement of(
      byte[] text, List<Integer> types, SessionState state, Interceptor interceptor) {
    Glance glance = Glance.at(text, state.backslashEscapes());
    Command command =
        glance.has(Glance.Trait.PX_NAME) && !glance.has(Glance.Trait.SEVERAL)
            ? interceptor.recognize(new String(text, state.charset())).orElse(null)
            : null;
    return new Statement(text, types, glance, command, state.literalRules());
  }

  public boolean has(Glance.Trait trait) {
    return glance.has(trait);
  }
}
