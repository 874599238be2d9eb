package px.server.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.server.session.Requests.Intercepted;
import px.server.session.Requests.Progress;
import px.server.wire.Frame;
import px.server.wire.Inbound;
import px.server.wire.Messages;
import px.server.wire.Peer;
import px.server.wire.ProtocolViolation;
import px.server.wire.Reply;
import px.server.wire.Report;
import px.server.wire.Request;

/**
 * A client and its backend, both on one event loop, which runs all of this class.
 *
 * <pre>
 * client --- Requests ---------------------> backend     Each side is read only
 *               | stops at a message, waits                while the other can be
 *               v until the Pipeline is empty              written to.
 *             Turn (on its own thread) <---> backend
 * client <-- replies, followed in Pipeline -- backend
 * </pre>
 */
final class Session implements SessionHandle {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  /**
   * A turn plans and encodes rows for long stretches, in which nothing could preempt a virtual
   * thread; and each of its round trips would pass through two more threads.
   */
  private static final Executor TURNS =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("px-turn-", 1).daemon().factory());

  private final Peer client;
  private final Peer backend;
  private final SessionState state;
  private final Interceptor interceptor;
  private final Pipeline pipeline;
  private final Requests requests;
  private final ArrayDeque<Turn.Task> interjections = new ArrayDeque<>(1);

  /** A replication connection speaks another protocol, which px passes on unread. */
  private final boolean opaque;

  private @Nullable Turn turn;

  /** The error of an interjection, which the client has yet to hear. */
  private @Nullable Frame owedError;

  private boolean awaitingReplies;
  private int cancelsInFlight;
  private boolean interjecting;
  private boolean clientLeft;
  private boolean closed;

  Session(
      Peer client, Peer backend, SessionState state, Interceptor.Factory factory, boolean opaque) {
    this.client = client;
    this.backend = backend;
    this.state = state;
    this.opaque = opaque;
    this.interceptor = factory.open(this);
    this.pipeline = new Pipeline(state, interceptor::tookLong);
    this.requests = new Requests(client.inbound(), backend, state, pipeline, interceptor);
  }

  @Override
  public SessionState state() {
    return state;
  }

  @Override
  public void interject(Turn.Task task) {
    onLoop(() -> {
      interjections.add(task);
      readRequests();
    });
  }

  /** Begins to relay. Any thread may call this. */
  void start() {
    onLoop(() -> {
      client.inbound().passTo(backend::write);
      backend.inbound().passTo(client::write);
      client.listen(new Side(this::readRequests, this::onClientClosed));
      backend.listen(new Side(this::readReplies, this::close));
      if (!opaque) {
        interjections.add(interceptor.onLogin());
      }
      readReplies();
      readRequests();
      if (!backend.channel().isActive()) {
        close();
      } else if (!client.channel().isActive()) {
        onClientClosed();
      }
    });
  }

  /**
   * Cancels the running statement, from any thread. {@code forward} sends the request on to the
   * primary; until it has arrived no further statement starts, so it cannot hit the next one.
   */
  CompletableFuture<?> cancel(Supplier<CompletableFuture<?>> forward) {
    var done = new CompletableFuture<Boolean>();
    onLoop(() -> {
      boolean backendBusy = turn != null ? turn.awaitingBackend() : opaque || !pipeline.isEmpty();
      CompletableFuture<?> forwarded =
          backendBusy ? forward.get() : CompletableFuture.completedFuture(true);
      if (turn != null) {
        turn.cancel(forwarded);
      }
      cancelsInFlight++;
      var _ =
          forwarded.thenRun(() ->
              onLoop(() -> {
                cancelsInFlight--;
                done.complete(true);
                readRequests();
              }));
    });
    return done;
  }

  /** Ends the session, from any thread; unless {@code now}, only if it is between transactions. */
  void shutDown(boolean now) {
    onLoop(() -> {
      if (now
          || (turn == null && pipeline.isEmpty() && state.status() == SessionState.Status.IDLE)) {
        fail(
            new SqlError(
                SqlState.ADMIN_SHUTDOWN, "terminating connection due to administrator command"));
      }
    });
  }

  private void readRequests() {
    Inbound inbound = client.inbound();
    while (mayReadRequests()) {
      if (turn == null
          && !interjections.isEmpty()
          && inbound.betweenFrames()
          && !pipeline.copyingIn()) {
        interjectOrWait();
      } else if (!inbound.hasHeader() || !nextRequest(inbound)) {
        break;
      }
    }
    inbound.emit();
    backend.flush();
    regulate();
    if (clientLeft && !holdsRequestsBack()) {
      close();
    }
  }

  /**
   * PostgreSQL runs what a client sent before it left, so what px has held up must still go out.
   */
  private void onClientClosed() {
    clientLeft = true;
    if (holdsRequestsBack()) {
      regulate();
    } else {
      close();
    }
  }

  private boolean holdsRequestsBack() {
    return !closed
        && client.inbound().hasHeader()
        && (turn == null ? awaitingReplies || cancelsInFlight > 0 : interjecting);
  }

  private boolean mayReadRequests() {
    return !closed
        && !awaitingReplies
        && cancelsInFlight == 0
        && (turn == null || pipeline.copyingIn());
  }

  /** Returns false if the message has not arrived in full. */
  private boolean nextRequest(Inbound inbound) {
    if (opaque) {
      inbound.pass();
      return true;
    }
    if (owedError != null && !pipeline.skipping()) {
      return payOwedError(inbound, owedError);
    }
    return follow(requests.next());
  }

  private boolean follow(Requests.Step step) {
    if (step == Progress.AWAITS_REPLIES) {
      awaitReplies();
    } else if (step instanceof Intercepted intercepted) {
      if (backend.inbound().betweenFrames()) {
        Frame message = client.inbound().take();
        begin(intercepted.task(), result -> answered(message, intercepted.relayed(), result));
      } else {
        awaitReplies();
      }
    }
    return step != Progress.INCOMPLETE;
  }

  private boolean payOwedError(Inbound inbound, Frame error) {
    if (!inbound.hasBody(Requests.LOOK_LIMIT)) {
      return false;
    }
    if (!requests.continuesTransaction()) {
      return follow(requests.next());
    }
    if (backendIsFree()) {
      byte type = inbound.type();
      inbound.drop();
      owedError = null;
      endRequest(type, error);
    } else {
      awaitReplies();
    }
    return true;
  }

  private boolean backendIsFree() {
    return pipeline.isEmpty() && backend.inbound().betweenFrames();
  }

  private void awaitReplies() {
    awaitingReplies = true;
    requests.inject(new Messages().add(Request.FLUSH));
  }

  private void interjectOrWait() {
    if (!backendIsFree()) {
      awaitReplies();
    } else if (pipeline.skipping()) {
      interjections.clear(); // An error has aborted the transaction already.
    } else {
      interjecting = true;
      begin(
          interjections.removeFirst(),
          result -> {
            interjecting = false;
            if (result.error() != null) {
              owedError = result.error();
            }
          });
    }
  }

  private void begin(Turn.Task task, Consumer<Turn.Result> then) {
    var started = new Turn(client, backend, state);
    turn = started;
    client.inbound().emit();
    Runnable work =
        () -> {
          Turn.Result result = null;
          try {
            result = started.run(task);
          } finally {
            Turn.Result outcome = result;
            onLoop(() -> end(started, outcome, then));
          }
        };
    try {
      TURNS.execute(work);
    } catch (OutOfMemoryError _) {
      Thread.startVirtualThread(work); // The system allows no more threads.
    }
  }

  private void end(Turn ended, Turn.@Nullable Result result, Consumer<Turn.Result> then) {
    turn = null;
    ended.takeTold().forEach(closed ? ByteBuf::release : client::write);
    if (closed) {
      state.portals.clear();
    } else if (result == null) {
      fail(new SqlError(SqlState.INTERNAL_ERROR, "internal error in px"));
    } else {
      then.accept(result);
      client.write(ended.changedStatus().bytes());
      readRequests();
      // What the turn wrote leaves in one piece with a ReadyForQuery that is about to come.
      if (!pipeline.awaitsOnlySync()) {
        client.flush();
      }
    }
  }

  private void answered(Frame message, Runnable relayed, Turn.Result result) {
    if (result.ending() == Turn.Ending.RELAY) {
      requests.inject(new Messages().add(message));
      relayed.run();
    } else {
      endRequest(message.type(), result.error());
    }
  }

  /** Does what the backend would after answering a request of this type, with or without error. */
  private void endRequest(byte type, @Nullable Frame error) {
    if (error != null) {
      client.send(error);
    }
    if (type == Request.QUERY || type == Request.FUNCTION_CALL) {
      requests.inject(new Messages().add(Request.SYNC));
      pipeline.sentSync();
    } else if (error != null) {
      pipeline.skipToSync();
    }
  }

  private void readReplies() {
    Inbound inbound = backend.inbound();
    while (!closed && inbound.hasHeader()) {
      byte type = inbound.type();
      if (opaque || (turn == null && (type == Reply.DATA_ROW || type == Reply.COPY_DATA))) {
        inbound.pass();
      } else if (!nextReply(inbound, type)) {
        break;
      }
    }
    inbound.emit();
    client.flush();
    if (turn != null) {
      turn.endDelivery();
    }
    if (pipeline.copyingIn() || (awaitingReplies && backendIsFree())) {
      awaitingReplies = false;
      readRequests();
    } else {
      backend.flush();
      regulate();
    }
  }

  /** Returns false if more of the message is needed. */
  private boolean nextReply(Inbound inbound, byte type) {
    boolean streams = turn != null ? turn.shows(type) : type == Reply.NOTICE || type == Reply.ERROR;
    if (!streams && !inbound.hasBody()) {
      return false;
    }
    if (turn != null && type == Reply.PARAMETER_STATUS) {
      turn.holdStatus(inbound.take());
      return true;
    }
    observe(inbound, type);
    if (turn == null || streams || type == Reply.NOTIFICATION) {
      inbound.pass();
      return true;
    }
    Frame reply = inbound.take();
    if (type == Reply.ERROR && Report.isFatal(reply)) {
      client.write(new Messages().add(reply).bytes());
      close();
    } else {
      turn.deliver(reply);
    }
    return true;
  }

  private void observe(Inbound inbound, byte type) {
    switch (type) {
      case Reply.READY -> {
        state.ready(inbound.fields().int8());
        if (state.status() == SessionState.Status.IDLE) {
          interceptor.transactionEnded();
        }
      }
      case Reply.COMMAND_COMPLETE -> completed(inbound.fields().string(ISO_8859_1));
      case Reply.PORTAL_SUSPENDED -> state.ranStatement();
      case Reply.PARAMETER_STATUS -> state.parameterStatus(inbound.fields());
      case Reply.COPY_IN -> pipeline.setCopyingIn(true);
      default -> {}
    }
    pipeline.replied(type);
    if (type == Reply.ERROR && pipeline.copyingIn()) {
      requests.copyFailed(turn == null);
    }
  }

  private void completed(String tag) {
    state.completed(tag, pipeline.running());
    if (turn == null) {
      state.ranStatement();
      if (tag.equals("ROLLBACK")) {
        owedError = null; // The client has rolled back without having to be told.
      }
    }
  }

  /** Reading ahead of a paused relay notices a client that leaves; the limit bounds it. */
  private void regulate() {
    if (!closed) {
      client.setReading(
          backend.channel().isWritable()
              && client.inbound().available() <= Requests.LOOK_LIMIT + 8);
      backend.setReading(
          clientLeft
              || client.channel().isWritable()
              || (turn != null && !turn.shows(Reply.DATA_ROW)));
    }
  }

  private void fail(SqlError error) {
    if (!closed && backend.inbound().betweenFrames()) {
      backend.inbound().emit();
      client.send(Report.of("FATAL", error, state.charset()));
    }
    close();
  }

  private void close() {
    if (closed) {
      return;
    }
    closed = true;
    client.inbound().emit();
    client.close();
    backend.close();
    if (turn != null) {
      turn.close();
    } else {
      state.portals.clear();
    }
  }

  private void onLoop(Runnable action) {
    client.channel().eventLoop().execute(() -> guarded(action));
  }

  private void guarded(Runnable action) {
    try {
      action.run();
    } catch (ProtocolViolation e) {
      fail(e.toError());
    } catch (RuntimeException e) {
      LOG.error("a session failed inside px", e);
      fail(new SqlError(SqlState.INTERNAL_ERROR, "internal error in px"));
    }
  }

  /** The events of either connection. */
  private final class Side implements Peer.Listener {
    private final Runnable read;

    private final Runnable onClosed;

    Side(Runnable read, Runnable onClosed) {
      this.read = read;
      this.onClosed = onClosed;
    }

    @Override
    public void received() {
      guarded(read);
    }

    @Override
    public void writabilityChanged() {
      regulate();
      if (turn != null) {
        turn.clientWritable();
      }
    }

    @Override
    public void closed() {
      onClosed.run();
    }
  }
}
