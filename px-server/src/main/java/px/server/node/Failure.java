package px.server.node;

import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.Unsupported;
import px.catalog.snapshot.ReplicaUnavailable;
import px.motion.MotionException;

/** Why a process could not do its share of a query, which decides what happens next. */
public sealed interface Failure {
  /** The query's own error. */
  record Raised(String sqlState, String message, @Nullable String detail, @Nullable String hint)
      implements Failure {
    public SqlError error() {
      return new SqlError(sqlState, message, detail, hint);
    }
  }

  /** PX cannot finish the query, on any node. */
  record Declined(String reason) implements Failure {}

  /**
   * A node is at fault, and the others may succeed without it.
   *
   * @param process the id of that node's worker
   */
  record NodeLost(String process, String reason) implements Failure {}

  /** What an exception in the process with the id {@code self} means. */
  static Failure of(RuntimeException cause, String self) {
    return switch (cause) {
      case SqlError e -> new Raised(e.sqlState(), e.getMessage(), e.detail(), e.hint());
      case Unsupported e -> new Declined(e.reason());
      case ReplicaUnavailable e -> new NodeLost(self, String.valueOf(e.getMessage()));
      case MotionException e -> {
        String peer = e.peer();
        String reason = String.valueOf(e.getMessage());
        yield peer == null ? new Declined(reason) : new NodeLost(peer, reason);
      }
      default -> new Declined("an internal error, which is in the log of " + self);
    };
  }

  /** Whether the exception is a fault of px itself. */
  static boolean isUnexpected(RuntimeException cause) {
    return !(cause instanceof SqlError
        || cause instanceof Unsupported
        || cause instanceof ReplicaUnavailable
        || cause instanceof MotionException);
  }
}
