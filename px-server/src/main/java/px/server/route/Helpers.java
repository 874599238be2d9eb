package px.server.route;

import static px.server.session.Turn.HELPER;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import px.server.session.Turn;
import px.server.wire.Arguments;
import px.server.wire.Frame;
import px.server.wire.Messages;
import px.server.wire.Reply;
import px.server.wire.Request;
import px.server.wire.RowDescription;

/**
 * Statements of px's own for the client's backend, sent in one round trip. They use a named
 * statement and portal, so the client's unnamed ones survive, and each is parsed, run and closed
 * within the batch, so the client cannot put another in its place.
 */
final class Helpers {
  /** The replies to one step, once the batch has run. */
  static final class Step {
    private final List<Frame> replies = new ArrayList<>();
    private final Charset charset;

    private Step(Charset charset) {
      this.charset = charset;
    }

    List<Frame> replies(byte type) {
      return replies.stream().filter(reply -> reply.type() == type).toList();
    }

    List<List<@Nullable String>> rows() {
      var rows = new ArrayList<List<@Nullable String>>();
      for (Frame reply : replies(Reply.DATA_ROW)) {
        var row = new ArrayList<@Nullable String>();
        for (byte[] value : reply.fields().values()) {
          row.add(value == null ? null : new String(value, charset));
        }
        rows.add(row);
      }
      return rows;
    }

    /** The values of a column that has no nulls. */
    List<String> column(int index) {
      return rows().stream().map(row -> Objects.requireNonNull(row.get(index))).toList();
    }

    Optional<Frame> rowDescription() {
      return replies(Reply.ROW_DESCRIPTION).stream().findFirst();
    }

    List<RowDescription.Column> columns() {
      return rowDescription().map(frame -> RowDescription.read(frame, charset)).orElse(List.of());
    }

    List<Integer> parameterTypes() {
      return replies(Reply.PARAMETER_DESCRIPTION).getFirst().fields().types();
    }
  }

  private final Turn turn;
  private final Charset charset;
  private final Messages requests = new Messages().close(Request.STATEMENT, HELPER);
  private final List<Step> steps = new ArrayList<>();

  Helpers(Turn turn) {
    this.turn = turn;
    this.charset = turn.state().charset();
    steps.add(new Step(charset));
  }

  /** Runs one statement in a round trip of its own. */
  static Step run(Turn turn, String sql, String... parameters) {
    var helpers = new Helpers(turn);
    Step step = helpers.query(sql, parameters);
    helpers.run();
    return step;
  }

  Step query(String sql, String... parameters) {
    return query(sql, List.of(), Arguments.ofText(List.of(parameters), charset));
  }

  Step query(String sql, List<Integer> types, Arguments arguments) {
    requests
        .parse(HELPER, sql.getBytes(charset), types)
        .bind(HELPER, HELPER, arguments, List.of())
        .execute(HELPER, 0)
        .close(Request.PORTAL, HELPER);
    steps.add(new Step(charset)); // Every Close ends a step: this one has the rows.
    Step step = steps.getLast();
    endStep();
    return step;
  }

  /** Has the backend analyze the text, which locks the tables that it names, and describe it. */
  Step describe(byte[] sql, List<Integer> types) {
    requests.parse(HELPER, sql, types).describe(Request.STATEMENT, HELPER);
    return endStep();
  }

  Step describe(String sql, List<Integer> types) {
    return describe(sql.getBytes(charset), types);
  }

  /** Describes one of the client's own statements or portals. */
  Step describeExisting(byte kind, String name) {
    requests.describe(kind, name);
    return endStep();
  }

  /** Throws {@link px.server.session.BackendError} at the first step that fails. */
  void run() {
    run(() -> {});
  }

  /** The same, and runs {@code meanwhile}, which must not throw, while the backend works. */
  void run(Runnable meanwhile) {
    int step = 0;
    for (Frame reply :
        turn.exchange(requests.add(Request.FLUSH), Reply.CLOSE_COMPLETE, steps.size(), meanwhile)) {
      if (reply.type() == Reply.CLOSE_COMPLETE) {
        step++;
      } else {
        steps.get(step).replies.add(reply);
      }
    }
  }

  private Step endStep() {
    requests.close(Request.STATEMENT, HELPER);
    steps.add(new Step(charset));
    return steps.getLast();
  }
}
