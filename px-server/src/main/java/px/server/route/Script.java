package px.server.route;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.parser.lex.Lexer;
import px.parser.lex.Splitter;
import px.parser.lex.Token;
import px.server.session.BackendError;
import px.server.session.Glance.Trait;
import px.server.session.SessionState;
import px.server.session.SessionState.Status;
import px.server.session.Statement;
import px.server.session.Turn;
import px.server.session.Turn.Ending;
import px.server.wire.Disconnected;
import px.server.wire.Frame;
import px.server.wire.Messages;
import px.server.wire.Reply;
import px.server.wire.Report;

/**
 * A Query message of several statements, of which some concern px. They run one by one, under the
 * rules that PostgreSQL has for such a message: a syntax error anywhere stops them all, and outside
 * a transaction block they share an implicit one, for which px opens a real one.
 */
final class Script {

  /** PostgreSQL reads the whole message under the values that these had before it. */
  private static final Pattern READING_RULES =
      Pattern.compile("(?i)client_encoding|standard_conforming_strings|set\\s+names");

  /** {@code offset} counts the characters before it, as the positions in errors do. */
  private record Part(Statement statement, String sql, int offset) {}

  private final Turn turn;
  private final SessionRouter router;
  private final Client client;
  private final SessionState state;
  private final Statement whole;
  private final List<Part> parts = new ArrayList<>();
  private boolean implicitBlock;

  /** The last tag waits for the commit, whose failure takes its place. */
  private @Nullable Frame heldTag;

  Script(Turn turn, SessionRouter router, Client client, Statement whole) {
    this.turn = turn;
    this.router = router;
    this.client = client;
    this.state = client.state();
    this.whole = whole;
  }

  Ending run() {
    if (!split() || !concernsPx() || !hasValidSyntax()) {
      return Ending.RELAY;
    }
    try {
      parts.forEach(this::runPart);
      if (implicitBlock) {
        implicitBlock = false;
        hidden("COMMIT");
      }
      releaseTag();
      return Ending.ANSWERED;
    } catch (Disconnected e) {
      throw e;
    } catch (RuntimeException e) {
      if (implicitBlock) {
        hidden("ROLLBACK");
      }
      throw e;
    }
  }

  /** Returns false for text that does not survive decoding; the primary will say what is wrong. */
  private boolean split() {
    String sql = new String(whole.text(), state.charset());
    int offset = 0;
    int counted = 0;
    for (Splitter.Span span : Splitter.split(sql, !state.backslashEscapes())) {
      offset += sql.codePointCount(counted, span.start());
      counted = span.start();
      String text = span.of(sql);
      parts.add(
          new Part(
              Statement.of(text.getBytes(state.charset()), List.of(), state, router),
              text,
              offset));
    }
    return parts.size() > 1 && Arrays.equals(sql.getBytes(state.charset()), whole.text());
  }

  private boolean concernsPx() {
    List<Statement> statements = parts.stream().map(Part::statement).toList();
    if (statements.stream().anyMatch(part -> part.command() != null || part.has(Trait.CURSOR))) {
      return true;
    }
    if (parts.stream().anyMatch(part -> READING_RULES.matcher(part.sql()).find())) {
      return false;
    }
    KnownSettings settings = client.settings();
    if (!settings.isFresh() && state.nothingToLose()) {
      settings.read(turn);
      turn.sync();
    }
    boolean mayBeOn = settings.values().pxEnabled() || settings.mayHaveChanged();
    if (statements.stream()
        .anyMatch(part -> (mayBeOn || router.isHinted(part)) && router.mayRunAsPx(part))) {
      return true;
    }
    router.stayed(whole);
    return false;
  }

  /**
   * Has PostgreSQL parse every statement and run none: it analyzes a procedure's body only when it
   * creates the procedure. After an error here, it reports the same in the original text.
   */
  private boolean hasValidSyntax() {
    if (state.status() == Status.FAILED) {
      return true;
    }
    String body =
        parts.stream()
            .filter(part -> !List.of("begin", "end").contains(words(part, 1).getFirst()))
            .map(part -> part.sql() + "\n;")
            .collect(joining());
    try {
      var helpers = new Helpers(turn);
      helpers.describe(
          "CREATE PROCEDURE px_syntax_check() BEGIN ATOMIC " + body + " END", List.of());
      helpers.run();
      if (state.status() == Status.UNCERTAIN) {
        turn.sync();
      }
      return true;
    } catch (BackendError _) {
      return false;
    }
  }

  private void runPart(Part part) {
    releaseTag();
    turn.checkInterrupted();
    try {
      if (part.statement().has(Trait.TRANSACTION)) {
        controlTransaction(part);
      } else {
        if (state.status() == Status.IDLE) {
          hidden("BEGIN");
          implicitBlock = true;
        }
        Turn.Task task = router.taskFor(Asked.simple(part.statement()));
        Ending ending = task == null ? Ending.RELAY : task.run(turn);
        turn.setTimeout(Duration.ZERO);
        if (ending == Ending.RELAY) {
          show(part);
        }
      }
    } catch (BackendError e) {
      throw new BackendError(Report.shifted(e.report(), part.offset()));
    }
    implicitBlock &= state.status() != Status.IDLE;
  }

  private void controlTransaction(Part part) {
    List<String> words = words(part, 5);
    if (!implicitBlock) {
      show(part);
    } else if (words.getFirst().equals("begin") || words.getFirst().equals("start")) {
      // The implicit block becomes the client's own, with what has run in it.
      for (Frame reply : hidden(part.sql())) {
        if (reply.type() == Reply.COMMAND_COMPLETE
            || (reply.type() == Reply.NOTICE
                && !Report.read(reply, state.charset())
                    .sqlState()
                    .equals(SqlState.ACTIVE_SQL_TRANSACTION))) {
          turn.tell(reply);
        }
      }
      implicitBlock = false;
    } else if (needsRealBlock(words)) {
      implicitBlock = false;
      hidden("ROLLBACK");
      show(part); // Fails, in PostgreSQL's words.
    } else {
      if (!words.contains("prepared")) {
        turn.notice(
            "WARNING",
            new SqlError(
                SqlState.NO_ACTIVE_SQL_TRANSACTION, "there is no transaction in progress"));
      }
      show(part);
    }
  }

  private static boolean needsRealBlock(List<String> words) {
    return List.of("savepoint", "release").contains(words.getFirst())
        || words.contains("to")
        || (words.contains("chain") && !words.contains("no"));
  }

  private void show(Part part) {
    turn.checkInterrupted();
    router.relayed(part.statement());
    for (Frame reply : turn.show(new Messages().query(part.statement().text()), Reply.READY, 1)) {
      if (reply.type() == Reply.COMMAND_COMPLETE) {
        heldTag = reply;
      }
    }
  }

  private List<Frame> hidden(String sql) {
    return turn.exchange(new Messages().query(sql.getBytes(state.charset())), Reply.READY, 1);
  }

  private void releaseTag() {
    if (heldTag != null) {
      turn.tell(heldTag);
      heldTag = null;
    }
  }

  /** The first tokens; one that is not a word is empty. */
  private List<String> words(Part part, int count) {
    var lexer = new Lexer(part.sql(), !state.backslashEscapes());
    var words = new ArrayList<String>();
    while (words.size() < count) {
      Token token = lexer.next();
      words.add(token.kind() == Token.Kind.WORD ? token.value() : "");
    }
    return words;
  }
}
