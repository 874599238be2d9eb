package px.server.session;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.server.session.Glance.Trait;
import px.server.wire.Arguments;
import px.server.wire.Fields;
import px.server.wire.Inbound;
import px.server.wire.Messages;
import px.server.wire.Peer;
import px.server.wire.ProtocolViolation;
import px.server.wire.Request;

/** The relay's way up: looks at each of the client's messages, and passes it on or stops at it. */
final class Requests {
  /** Longer messages stream to the backend unread, and so stay on the primary. */
  static final int LOOK_LIMIT = 1 << 20;

  /** What became of the next message. */
  sealed interface Step {}

  /** Why px has no turn to take now. */
  enum Progress implements Step {
    HANDLED,
    INCOMPLETE,
    /** It can be judged only when the backend has answered all before it. */
    AWAITS_REPLIES
  }

  /** The message is px's. {@code relayed} records it, should the task relay it after all. */
  record Intercepted(Turn.Task task, Runnable relayed) implements Step {}

  private final Inbound inbound;
  private final Peer backend;
  private final SessionState state;
  private final Pipeline pipeline;
  private final Interceptor interceptor;
  private boolean copyDataSent;
  private boolean syncDropped;

  Requests(
      Inbound inbound,
      Peer backend,
      SessionState state,
      Pipeline pipeline,
      Interceptor interceptor) {
    this.inbound = inbound;
    this.backend = backend;
    this.state = state;
    this.pipeline = pipeline;
    this.interceptor = interceptor;
  }

  /** Handles the next message, whose header has arrived. An intercepted one stays where it is. */
  Step next() {
    byte type = inbound.type();
    Request.checkHeader(type, inbound.bodyLength());
    if (pipeline.copyingIn()) {
      return duringCopy(type);
    }
    if (pipeline.skipping() && type != Request.SYNC && type != Request.TERMINATE) {
      inbound.drop();
      return Progress.HANDLED;
    }
    if (type != Request.COPY_DATA && !inbound.hasBody(LOOK_LIMIT)) {
      return Progress.INCOMPLETE;
    }
    return switch (type) {
      case Request.QUERY -> query();
      case Request.PARSE -> parse();
      case Request.BIND -> bind();
      case Request.EXECUTE -> execute();
      case Request.SYNC, Request.COPY_DATA, Request.COPY_DONE, Request.COPY_FAIL ->
          pipeline.mayStartCopy() ? Progress.AWAITS_REPLIES : plain(type);
      default -> plain(type);
    };
  }

  /** Whether the next message, which is whole, belongs to a statement other than ROLLBACK. */
  boolean continuesTransaction() {
    Fields fields = inbound.fields();
    Statement statement;
    switch (inbound.type()) {
      case Request.QUERY -> statement = read(fields, false);
      case Request.PARSE -> {
        fields.name();
        statement = read(fields, true);
      }
      case Request.BIND -> {
        fields.name();
        statement = state.statements.likely(fields.name());
      }
      case Request.EXECUTE -> {
        Portal portal = state.portals.likely(fields.name());
        statement = portal == null ? null : portal.statement();
      }
      default -> {
        return inbound.type() == Request.FUNCTION_CALL;
      }
    }
    return statement == null || !statement.has(Trait.ROLLBACK);
  }

  /** COPY FROM STDIN has failed. A Sync that followed the bad data would have found that so. */
  void copyFailed(boolean relaying) {
    if (relaying && syncDropped && inbound.betweenFrames()) {
      inject(new Messages().add(Request.SYNC));
      pipeline.sentSync();
    }
    endCopy();
  }

  /** Sends px's own messages after all that has been passed. */
  void inject(Messages messages) {
    inbound.emit();
    backend.write(messages.bytes());
  }

  private Step duringCopy(byte type) {
    if (type == Request.SYNC) {
      syncDropped = copyDataSent;
      inbound.drop();
      return Progress.HANDLED;
    }
    if (type == Request.COPY_DATA) {
      copyDataSent = true;
    } else if (type != Request.FLUSH) {
      endCopy();
    }
    return pass();
  }

  private void endCopy() {
    pipeline.setCopyingIn(false);
    copyDataSent = false;
    syncDropped = false;
  }

  private Step plain(byte type) {
    switch (type) {
      case Request.SYNC -> pipeline.sentSync();
      case Request.DESCRIBE -> pipeline.sentDescribe();
      case Request.FUNCTION_CALL -> pipeline.sentCall(null);
      case Request.CLOSE -> {
        Fields fields = inbound.fields();
        pipeline.sentClose(fields.int8(), fields.name());
      }
      default -> {}
    }
    return pass();
  }

  private Step query() {
    Statement statement = read(inbound.fields(), false);
    Turn.Task task = interceptor.onQuery(statement);
    if (task != null) {
      return intercept(turn -> runQuery(task, turn), () -> sentQuery(statement));
    }
    sentQuery(statement);
    return pass();
  }

  private static Turn.Ending runQuery(Turn.Task task, Turn turn) {
    Turn.Ending ending = task.run(turn);
    if (ending == Turn.Ending.RELAY) {
      turn.endHelpersTransaction();
    }
    return ending;
  }

  private void sentQuery(Statement statement) {
    pipeline.sentCall(statement);
    relayed(statement);
  }

  private Step parse() {
    Fields fields = inbound.fields();
    String name = fields.name();
    Statement statement = read(fields, true);
    Command command = statement.command();
    if (command == null) {
      pipeline.sentParse(name, worthKeeping(statement));
      return pass();
    }
    if (!state.hasRoom()) {
      throw new ProtocolViolation("too many prepared statements for px to remember");
    }
    inbound.drop();
    byte[] rewritten = command.sql().getBytes(state.charset());
    inject(new Messages().parse(name, rewritten, statement.declaredTypes()));
    pipeline.sentParse(name, statement);
    return Progress.HANDLED;
  }

  private Statement worthKeeping(Statement statement) {
    if (!state.hasRoom()) {
      return Statement.UNREAD;
    }
    return needsText(statement)
        ? statement
        : new Statement(Statement.UNREAD.text(), List.of(), statement.glance(), null, 0);
  }

  private static boolean needsText(Statement statement) {
    return statement.has(Trait.QUERY)
        || statement.has(Trait.CURSOR)
        || statement.has(Trait.DATABASE)
        || statement.has(Trait.DEALLOCATE)
        || statement.command() != null;
  }

  private Step bind() {
    Fields fields = inbound.fields();
    String name = fields.name();
    String statementName = fields.name();
    Statement statement = state.statements.likely(statementName);
    Portal portal = null;
    if (statement != null) {
      boolean readable = needsText(statement) && isShort() && state.hasRoom();
      portal =
          new Portal(
              name, statementName, statement, readable ? Arguments.read(fields) : Arguments.NONE);
      if (!readable) {
        portal.startOnBackend();
      }
    }
    pipeline.sentBind(name, portal);
    return pass();
  }

  private Step execute() {
    Fields fields = inbound.fields();
    Portal portal = state.portals.likely(fields.name());
    int rowLimit = Math.max(0, fields.int32());
    fields.end();
    Turn.Task task =
        portal == null || portal.startedOnBackend()
            ? null
            : interceptor.onExecute(portal, rowLimit);
    if (task != null) {
      return intercept(task, () -> sentExecute(portal));
    }
    sentExecute(portal);
    return pass();
  }

  private void sentExecute(@Nullable Portal portal) {
    if (portal == null) {
      pipeline.sentExecute(null);
    } else {
      portal.startOnBackend();
      pipeline.sentExecute(portal.statement());
      relayed(portal.statement());
    }
  }

  private void relayed(Statement statement) {
    if (statement.has(Trait.CURSOR)) {
      state.portals.all().forEach(Portal::startOnBackend); // FETCH and MOVE can name any portal.
    }
    interceptor.relayed(statement);
  }

  private Step intercept(Turn.Task task, Runnable relayed) {
    return pipeline.isEmpty() ? new Intercepted(task, relayed) : Progress.AWAITS_REPLIES;
  }

  private Statement read(Fields fields, boolean withTypes) {
    if (!isShort()) {
      return Statement.UNREAD;
    }
    byte[] text = fields.terminated();
    List<Integer> types = withTypes ? fields.types() : List.of();
    fields.end();
    return Statement.of(text, types, state, interceptor);
  }

  private boolean isShort() {
    return inbound.bodyLength() <= LOOK_LIMIT;
  }

  private Step pass() {
    inbound.pass();
    return Progress.HANDLED;
  }
}
