package px.server.session;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.server.wire.Disconnected;
import px.server.wire.Frame;
import px.server.wire.Messages;
import px.server.wire.Peer;
import px.server.wire.Reply;
import px.server.wire.Report;
import px.server.wire.Request;

/**
 * px's turn on a session. The relay pauses with the backend idle, and a task on another thread
 * talks to both ends in plain blocking code. Replies come here instead of going to the client.
 *
 * <p>A task's requests end in Flush, never Sync, so they join the client's transaction, even an
 * implicit one, and their locks last until the client's statement ends.
 */
public final class Turn {
  /** The name of px's own statement and portal. No identifier without quotes can equal it. */
  public static final String HELPER = "px helper";

  /** What px does with one message of the client. */
  @FunctionalInterface
  public interface Task {
    /**
     * A {@link SqlError} or {@link BackendError} is the client's answer, and aborts its
     * transaction.
     */
    Ending run(Turn turn);
  }

  /** How a task leaves the client's message. */
  public enum Ending {
    ANSWERED,
    /** The backend gets the message after all. */
    RELAY
  }

  /** A task's ending, or else the error for the client. */
  record Result(Ending ending, @Nullable Frame error) {}

  private static final Logger LOG = LoggerFactory.getLogger(Turn.class);

  /** A syntax error is the one failure that needs no privilege and works in every state. */
  private static final byte[] FAILURE = "px_statement_failed".getBytes(US_ASCII);

  private final Peer client;
  private final Peer backend;
  private final SessionState state;
  private final BlockingQueue<List<Frame>> reads = new LinkedBlockingQueue<>();
  private final Queue<Frame> replies = new ArrayDeque<>();
  private final List<Frame> arriving = new ArrayList<>();
  private final List<ByteBuf> told = new ArrayList<>();
  private final Semaphore clientProgress = new Semaphore(0);
  private final CompletableFuture<SqlError> interruption = new CompletableFuture<>();
  private final Map<String, String> reportedBefore = new HashMap<>();
  private final Map<String, Frame> heldStatus = new LinkedHashMap<>();
  private volatile CompletableFuture<?> cancelInFlight = CompletableFuture.completedFuture(null);
  private volatile boolean showing;
  private volatile boolean awaitingBackend;
  private volatile boolean closed;
  private volatile boolean woken;
  private boolean unsynced;
  private @Nullable Future<?> timer;

  Turn(Peer client, Peer backend, SessionState state) {
    this.client = client;
    this.backend = backend;
    this.state = state;
  }

  public SessionState state() {
    return state;
  }

  /**
   * Sends requests and returns the replies, up to and including the {@code count}th of type {@code
   * last}. The client sees none of them.
   *
   * @throws BackendError if one fails; the backend is then ready for further requests
   */
  public List<Frame> exchange(Messages requests, byte last, int count) {
    return exchange(requests, last, count, () -> {});
  }

  /** The same, and runs {@code meanwhile}, which must not throw, while the backend works. */
  public List<Frame> exchange(Messages requests, byte last, int count, Runnable meanwhile) {
    var received = new ArrayList<Frame>();
    Frame error = converse(requests, last, count, received, meanwhile);
    if (error != null) {
      recover(last == Reply.READY);
      throw new BackendError(error);
    }
    return received;
  }

  /** As {@link #exchange}, but descriptions, rows, notices and COPY flow to and from the client. */
  public List<Frame> show(Messages requests, byte last, int count) {
    showing = true;
    try {
      return exchange(requests, last, count);
    } finally {
      showing = false;
    }
  }

  /** Commits the implicit transaction, if no block is open, and learns the transaction status. */
  public void sync() {
    exchange(new Messages().add(Request.SYNC), Reply.READY, 1);
  }

  /**
   * Lets a Query message that is relayed after helpers have a transaction of its own. PostgreSQL 18
   * would leave their implicit one open after it.
   */
  void endHelpersTransaction() {
    if (unsynced && state.nothingToLose()) {
      sync();
    }
  }

  /** Aborts the client's transaction, as an error of the backend's own would. */
  public void abortTransaction() {
    Messages failure = new Messages().parse(HELPER, FAILURE, List.of()).add(Request.FLUSH);
    converse(failure, Reply.PARSE_COMPLETE, 1, new ArrayList<>(), () -> {});
    recover(false);
  }

  private @Nullable Frame converse(
      Messages requests, byte last, int count, List<Frame> received, Runnable meanwhile) {
    cancelInFlight.join();
    awaitingBackend = true;
    unsynced = last != Reply.READY;
    try {
      send(requests);
      meanwhile.run();
      for (int seen = 0; seen < count; ) {
        Frame reply = nextReply();
        if (reply.type() == Reply.ERROR) {
          return reply;
        }
        received.add(reply);
        seen += reply.type() == last ? 1 : 0;
      }
      return null;
    } finally {
      awaitingBackend = false;
    }
  }

  /** Ends the backend's skipping, and closes the helper that the error may have left behind. */
  private void recover(boolean readyIsDue) {
    cancelInFlight.join();
    Messages requests = readyIsDue ? new Messages() : new Messages().add(Request.SYNC);
    send(requests.close(Request.PORTAL, HELPER).close(Request.STATEMENT, HELPER).add(Request.SYNC));
    for (int ready = 0; ready < 2; ) {
      ready += nextReply().type() == Reply.READY ? 1 : 0;
    }
  }

  /** Hidden replies are read even while the client is behind, or no error could free its locks. */
  private void send(Messages requests) {
    List<ByteBuf> earlier = takeTold();
    backend
        .channel()
        .eventLoop()
        .execute(() -> {
          earlier.forEach(client::write);
          backend.setReading(true);
          backend.send(requests);
        });
  }

  private Frame nextReply() {
    while (replies.isEmpty() && !closed) {
      replies.addAll(Uninterruptibles.takeUninterruptibly(reads));
    }
    if (closed) {
      throw new Disconnected();
    }
    return replies.remove();
  }

  /** Queues messages for the client. They leave with the next rows, or when the turn ends. */
  public void tell(ByteBuf messages) {
    told.add(messages);
  }

  public void tell(Messages messages) {
    tell(messages.bytes());
  }

  public void tell(Frame frame) {
    tell(new Messages().add(frame));
  }

  public void notice(String severity, SqlError message) {
    tell(Report.of(severity, message, state.charset()));
  }

  /** Sends rows, which this releases, and then waits while the client is behind. */
  public void stream(ByteBuf rows) {
    takeTold().forEach(client::send);
    client.send(rows);
    while (!client.channel().isWritable() && !interruption.isDone() && !woken) {
      clientProgress.acquireUninterruptibly();
      clientProgress.drainPermits();
    }
    checkInterrupted();
  }

  /** Stops waiting for a slow client, for good. Any thread may call this. */
  public void wake() {
    woken = true;
    clientProgress.release();
  }

  /** Throws if the statement was cancelled or timed out, or the client has gone. */
  public void checkInterrupted() {
    if (closed) {
      throw new Disconnected();
    }
    if (interruption.isDone()) {
      throw interruption.join();
    }
  }

  /** Calls {@code action} on another thread when the statement is interrupted. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void onInterruption(Consumer<SqlError> action) {
    interruption.thenAcceptAsync(action, Thread::startVirtualThread);
  }

  /** Starts statement_timeout afresh; zero stops it. A waiting backend does not run its own. */
  public void setTimeout(Duration timeout) {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
    if (timeout.isPositive()) {
      timer =
          client
              .channel()
              .eventLoop()
              .schedule(
                  () -> interrupt("statement timeout"), timeout.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  /** Runs the task on this thread. After an error the backend's transaction is aborted. */
  Result run(Task task) {
    try {
      return attempt(task);
    } catch (Disconnected _) {
      return new Result(Ending.ANSWERED, null);
    } finally {
      setTimeout(Duration.ZERO);
    }
  }

  private Result attempt(Task task) {
    SqlError error;
    try {
      Ending ending = task.run(this);
      if (ending == Ending.RELAY) {
        checkInterrupted();
      }
      return new Result(ending, null);
    } catch (BackendError e) {
      return new Result(Ending.ANSWERED, e.report());
    } catch (Disconnected e) {
      throw e;
    } catch (SqlError e) {
      error = e;
    } catch (OutOfMemoryError _) {
      error = new SqlError(SqlState.OUT_OF_MEMORY, "out of memory");
    } catch (RuntimeException | StackOverflowError e) {
      LOG.error("a statement failed inside px", e);
      error =
          new SqlError(
              SqlState.INTERNAL_ERROR, "internal error in px", "px's log has the cause.", null);
    }
    abortTransaction();
    return new Result(Ending.ANSWERED, Report.of("ERROR", error, state.charset()));
  }

  /** What has been queued for the client. The event loop takes the last of it, after the task. */
  List<ByteBuf> takeTold() {
    List<ByteBuf> taken = List.copyOf(told);
    told.clear();
    return taken;
  }

  // The rest is called on the event loop.

  /** Whether a reply of this type goes straight to the client. */
  boolean shows(byte type) {
    return switch (type) {
      case Reply.ROW_DESCRIPTION,
          Reply.DATA_ROW,
          Reply.NOTICE,
          Reply.COPY_IN,
          Reply.COPY_OUT,
          Reply.COPY_DATA,
          Reply.COPY_DONE ->
          showing;
      default -> false;
    };
  }

  /** PostgreSQL reports only how a whole message has changed a setting, so px waits for the end. */
  void holdStatus(Frame status) {
    String name = status.fields().string(US_ASCII);
    reportedBefore.putIfAbsent(name, state.reported(name));
    heldStatus.put(name, status);
    state.parameterStatus(status.fields());
  }

  /** The ParameterStatus messages that the client is owed. */
  Messages changedStatus() {
    var messages = new Messages();
    heldStatus.forEach((name, status) -> {
      if (!state.reported(name).equals(reportedBefore.get(name))) {
        messages.add(status);
      }
    });
    return messages;
  }

  void deliver(Frame reply) {
    arriving.add(reply);
  }

  /** Wakes the task once for all the replies of one read. */
  void endDelivery() {
    if (!arriving.isEmpty()) {
      reads.add(List.copyOf(arriving));
      arriving.clear();
    }
  }

  void clientWritable() {
    clientProgress.release();
  }

  boolean awaitingBackend() {
    return awaitingBackend;
  }

  /** {@code forwarded} completes once the backend has had the cancel request too. */
  void cancel(CompletableFuture<?> forwarded) {
    cancelInFlight = forwarded;
    interrupt("user request");
  }

  void close() {
    closed = true;
    reads.add(List.of());
    interrupt("user request");
  }

  private void interrupt(String cause) {
    interruption.complete(
        new SqlError(SqlState.QUERY_CANCELED, "canceling statement due to " + cause));
    clientProgress.release();
  }
}
