package px.server.route;

import static px.server.session.Turn.HELPER;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.server.session.BackendError;
import px.server.session.ClientSession;
import px.server.session.Command;
import px.server.session.Command.Outcome;
import px.server.session.Portal;
import px.server.session.SessionState.Status;
import px.server.session.Turn;
import px.server.settings.Setting;
import px.server.wire.Arguments;
import px.server.wire.Frame;
import px.server.wire.Messages;
import px.server.wire.Reply;
import px.server.wire.Report;
import px.server.wire.Request;
import px.server.wire.RowDescription;

/** One execution of a {@link Command}, in either protocol. */
final class CommandRun implements ClientSession {
  private static final Pattern SETS_LOCK_TIMEOUT =
      Pattern.compile(
          "(?is)\\s*(?:re)?set\\s+(?:session\\s+|(local)\\s+)?\\S*"
              + Setting.WAIT_LOCK_TIMEOUT.sqlName()
              + ".*");

  private final Turn turn;
  private final Client client;
  private final Asked asked;
  private final Command command;
  private @Nullable List<@Nullable String> parameters;

  CommandRun(Turn turn, Client client, Asked asked, Command command) {
    this.turn = turn;
    this.client = client;
    this.asked = asked;
    this.command = command;
  }

  Turn.Ending run() {
    client.settings().note(asked.statement());
    if (command instanceof Prewarm prewarm) {
      prewarm.fill(turn, asked);
    }
    switch (command.execute(this)) {
      case Outcome.Answer(List<String> columns, List<List<String>> rows, String tag) -> {
        if (asked.portal() == null && !columns.isEmpty()) {
          turn.tell(RowDescription.ofText(columns, turn.state().charset()));
        }
        new TextCursor(rows, tag).open(turn, asked);
      }
      case Outcome.Proceed _ -> proceed();
    }
    turn.state().ranStatement();
    client.settings().note(asked.statement());
    return Turn.Ending.ANSWERED;
  }

  /** The client hears that the statement is complete only once the command has finished too. */
  private void proceed() {
    Portal portal = asked.portal();
    var requests = new Messages().close(Request.STATEMENT, HELPER);
    if (portal == null) {
      requests
          .parse(HELPER, command.sql().getBytes(turn.state().charset()), List.of())
          .bind(HELPER, HELPER, Arguments.NONE, List.of())
          .describe(Request.PORTAL, HELPER)
          .execute(HELPER, 0);
    } else {
      portal.startOnBackend();
      requests.execute(portal.name(), asked.rowLimit());
    }
    requests.close(Request.PORTAL, HELPER).close(Request.STATEMENT, HELPER).add(Request.FLUSH);
    List<Frame> replies = turn.show(requests, Reply.CLOSE_COMPLETE, 3);
    command.completed(this);
    Matcher set =
        SETS_LOCK_TIMEOUT.matcher(new String(asked.statement().text(), turn.state().charset()));
    if (set.matches()) {
      client.settings().readLockTimeout(turn, set.group(1) != null);
    }
    replies.stream()
        .filter(reply ->
            reply.type() == Reply.COMMAND_COMPLETE || reply.type() == Reply.PORTAL_SUSPENDED)
        .forEach(turn::tell);
  }

  @Override
  public String user() {
    return turn.state().user();
  }

  @Override
  public String database() {
    return turn.state().database();
  }

  @Override
  public boolean inTransactionBlock() {
    Status status = turn.state().status();
    return status == Status.IN_BLOCK || status == Status.FAILED;
  }

  @Override
  public List<@Nullable String> parameters() {
    if (parameters == null) {
      int count = asked.arguments().values().size();
      parameters = count == 0 ? List.of() : printParameters(count);
    }
    return parameters;
  }

  private List<@Nullable String> printParameters(int count) {
    var describing = new Helpers(turn);
    Helpers.Step described = describing.describe(command.sql(), asked.declaredTypes());
    describing.run();
    String select =
        IntStream.rangeClosed(1, count)
            .mapToObj(n -> "$" + n)
            .collect(Collectors.joining(", ", "SELECT ", ""));
    var printing = new Helpers(turn);
    Helpers.Step printed = printing.query(select, described.parameterTypes(), asked.arguments());
    printing.run();
    return printed.rows().getFirst();
  }

  @Override
  public List<List<@Nullable String>> query(String sql, String... values) {
    try {
      return Helpers.run(turn, sql, values).rows();
    } catch (BackendError e) {
      throw Report.read(e.report(), turn.state().charset());
    }
  }

  @Override
  public void sync() {
    turn.sync();
  }

  @Override
  public void notice(String severity, SqlError message) {
    turn.notice(severity, message);
  }
}
