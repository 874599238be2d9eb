package px.server.session;

import java.util.Map;
import java.util.Optional;

/**
 * Recognizes the statements that px must rewrite or answer, because PostgreSQL lacks their names.
 */
public interface Control {
  /**
   * Returns the command that one statement stands for, or nothing to leave it alone.
   *
   * <p>This runs on an event loop, so it must not block, and it must not throw: a bad value is
   * raised by {@link Command#execute}. It is asked only about text that contains, in any letter
   * case, {@code polar_}, {@code px_workers}, {@code pg_hint_plan}, {@code set_config}, {@code
   * current_setting} or {@code pg_settings}, and about {@code SHOW ALL}.
   */
  Optional<Command> recognize(String statement);

  /**
   * Returns the startup parameters to send to the primary in place of the client's, {@code options}
   * among them. It may block. A {@link px.catalog.SqlError} refuses the login.
   */
  Map<String, String> startupParameters(Map<String, String> fromClient);
}
