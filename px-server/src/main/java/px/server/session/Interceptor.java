package px.server.session;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses which of one session's statements px handles itself. Its methods run on the event loop,
 * for every statement, so they must be quick; the tasks that they return may block.
 */
public interface Interceptor {
  /** Makes an interceptor for each session. */
  interface Factory {
    /** As {@link Control#startupParameters}. */
    Map<String, String> startupParameters(Map<String, String> fromClient);

    Interceptor open(SessionHandle session);
  }

  /** The task to run before the client's first message. */
  Turn.Task onLogin();

  /** As {@link Control#recognize}. */
  Optional<Command> recognize(String statement);

  /** The task for a Query message, or null to relay it. It may be asked twice. */
  Turn.@Nullable Task onQuery(Statement statement);

  /** The task for an Execute message, or null to relay it. It may be asked twice. */
  Turn.@Nullable Task onExecute(Portal portal, int rowLimit);

  /** The statement has been sent to the backend to be run. */
  void relayed(Statement statement);

  /** The backend took long over a relayed statement. */
  void tookLong(Statement statement);

  /** The backend has reported that no transaction is open. */
  void transactionEnded();
}
