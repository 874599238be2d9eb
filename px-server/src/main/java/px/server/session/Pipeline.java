package px.server.session;

import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import px.server.wire.Reply;
import px.server.wire.Request;

/**
 * The requests that the backend has yet to answer, oldest first. Following its replies through this
 * queue tells which requests took effect and when the backend is free.
 *
 * <pre>
 * Parse     1                 Query         ... Z
 * Bind      2                 FunctionCall  ... Z
 * Close     3                 Sync          Z
 * Describe  [t] T or n
 * Execute   ... C, I or s     An error in the left column skips all requests up to Sync.
 * </pre>
 *
 * A backend ignores Sync while it reads COPY data. So that every Sync in the queue earns a Z, the
 * session holds Sync back while {@link #mayStartCopy} and drops it while {@link #copyingIn}.
 */
final class Pipeline {
  /** A statement that the backend ran for longer than this deserves a fresh look next time. */
  private static final long SLOW_NANOS = 20_000_000;

  private sealed interface Pending {}

  private record Parse(String name, Statement statement) implements Pending {}

  private record Bind(String name, @Nullable Portal portal) implements Pending {}

  private record Close(byte kind, String name) implements Pending {}

  private record Describe() implements Pending {}

  private record Execute(@Nullable Statement statement, long sentAt) implements Pending {}

  /** Query or FunctionCall. */
  private record Call(@Nullable Statement statement, long sentAt) implements Pending {}

  private record Sync() implements Pending {}

  private static final Describe DESCRIBE = new Describe();
  private static final Sync SYNC = new Sync();

  private final ArrayDeque<Pending> queue = new ArrayDeque<>(4);
  private final SessionState state;
  private final Consumer<Statement> onSlow;
  private int possibleCopies;
  private boolean skipping;
  private boolean copyingIn;

  Pipeline(SessionState state, Consumer<Statement> onSlow) {
    this.state = state;
    this.onSlow = onSlow;
  }

  boolean isEmpty() {
    return queue.isEmpty();
  }

  boolean awaitsOnlySync() {
    return queue.size() == 1 && queue.peekFirst() instanceof Sync;
  }

  /** Whether an error has voided every request up to the client's next Sync. */
  boolean skipping() {
    return skipping;
  }

  void skipToSync() {
    skipping = true;
  }

  boolean mayStartCopy() {
    return possibleCopies > 0;
  }

  boolean copyingIn() {
    return copyingIn;
  }

  void setCopyingIn(boolean copying) {
    copyingIn = copying;
  }

  /** The text that the backend is running, if it is known. */
  @Nullable Statement running() {
    return switch (queue.peekFirst()) {
      case Execute execute -> execute.statement();
      case Call call -> call.statement();
      case null, default -> null;
    };
  }

  void sentParse(String name, Statement statement) {
    state.statements.expect(name, statement);
    queue.add(new Parse(name, statement));
  }

  void sentBind(String name, @Nullable Portal portal) {
    if (portal != null) {
      state.portals.expect(name, portal);
    }
    queue.add(new Bind(name, portal));
  }

  void sentClose(byte kind, String name) {
    queue.add(new Close(kind, name));
  }

  void sentDescribe() {
    queue.add(DESCRIBE);
  }

  void sentExecute(@Nullable Statement statement) {
    possibleCopies += copies(statement);
    queue.add(new Execute(statement, System.nanoTime()));
  }

  void sentCall(@Nullable Statement statement) {
    possibleCopies += copies(statement);
    queue.add(new Call(statement, System.nanoTime()));
  }

  void sentSync() {
    skipping = false;
    queue.add(SYNC);
  }

  /** Follows one reply of the backend. */
  void replied(byte type) {
    Pending oldest = queue.peekFirst();
    if (oldest == null) {
      return;
    }
    boolean awaitsReady = oldest instanceof Call || oldest instanceof Sync;
    switch (type) {
      case Reply.READY -> succeeded(queue.removeFirst());
      case Reply.ERROR -> {
        if (!awaitsReady) {
          abandonToSync();
        }
      }
      case Reply.PARSE_COMPLETE,
          Reply.BIND_COMPLETE,
          Reply.CLOSE_COMPLETE,
          Reply.ROW_DESCRIPTION,
          Reply.NO_DATA,
          Reply.COMMAND_COMPLETE,
          Reply.EMPTY_QUERY,
          Reply.PORTAL_SUSPENDED -> {
        if (!awaitsReady) {
          succeeded(queue.removeFirst());
        }
      }
      default -> {}
    }
  }

  private void succeeded(Pending request) {
    switch (request) {
      case Parse(String name, Statement statement) -> state.prepared(name, statement);
      case Bind(String name, Portal portal) -> {
        if (portal == null) {
          state.portals.remove(name);
        } else {
          state.bound(portal);
        }
      }
      case Close(byte kind, String name) ->
          (kind == Request.PORTAL ? state.portals : state.statements).remove(name);
      case Execute(Statement statement, long sentAt) -> finished(statement, sentAt);
      case Call(Statement statement, long sentAt) -> finished(statement, sentAt);
      case Describe _, Sync _ -> {}
    }
  }

  private void abandonToSync() {
    while (!queue.isEmpty() && !(queue.peekFirst() instanceof Sync)) {
      switch (queue.removeFirst()) {
        case Parse(String name, Statement statement) -> state.statements.abandon(name, statement);
        case Bind(String name, Portal portal) when portal != null ->
            state.portals.abandon(name, portal);
        case Execute(Statement statement, long sentAt) -> finished(statement, sentAt);
        case Call(Statement statement, long sentAt) -> finished(statement, sentAt);
        default -> {}
      }
    }
    skipping |= queue.isEmpty();
  }

  private void finished(@Nullable Statement statement, long sentAt) {
    possibleCopies -= copies(statement);
    if (statement != null && System.nanoTime() - sentAt > SLOW_NANOS) {
      onSlow.accept(statement);
    }
  }

  private static int copies(@Nullable Statement statement) {
    return statement != null && statement.has(Glance.Trait.COPY) ? 1 : 0;
  }
}
