package px.server.session;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;

/** The client's own backend, lent to a {@link Command}. Every method may block. */
public interface ClientSession {
  /** The role that logged in. */
  String user();

  String database();

  /** Whether a transaction block is open, or may be. */
  boolean inTransactionBlock();

  /** The values bound to the statement's {@code $n}, as text. */
  List<@Nullable String> parameters();

  /**
   * Runs one statement in the client's transaction, unseen by the client, and returns its rows as
   * text. Qualify every name: the client chooses the search path.
   *
   * @throws SqlError if it fails; the transaction is then aborted, so let the error pass
   */
  List<List<@Nullable String>> query(String sql, String... parameters);

  /**
   * Commits the implicit transaction, if no transaction block is open, so that the next {@link
   * #query} can be a statement that must stand alone, such as ALTER SYSTEM. That closes the
   * client's portal, so the command must go on to answer by itself.
   */
  void sync();

  /** Sends the client a message of severity INFO, NOTICE or WARNING. */
  void notice(String severity, SqlError message);
}
