package px.server.route;

import java.util.function.Function;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;
import px.server.session.BackendError;
import px.server.session.Portal;
import px.server.session.SessionState;
import px.server.session.SessionState.Status;
import px.server.session.Turn;
import px.server.wire.Messages;
import px.server.wire.Reply;
import px.server.wire.Report;
import px.server.wire.Request;

/**
 * Runs a helper that may fail where the client's statement would not, such as a constant in a CASE
 * branch that no row takes. A failure leaves the session as it was, and the statement to the
 * primary.
 */
record Harmless(Turn turn, Asked asked, Probe probe) {
  Helpers.Step run(Function<Helpers, Helpers.Step> helper) {
    SessionState state = turn.state();
    boolean inBlock = state.status() == Status.IN_BLOCK;
    if (!inBlock && !(state.nothingToLose() && state.portals().size() <= 1)) {
      throw new Unsupported(
          "it has constants to compute, and shares an implicit transaction with earlier statements;"
              + " send Sync or BEGIN before it");
    }
    var helpers = new Helpers(turn);
    if (inBlock) {
      helpers.query("SAVEPOINT \"px helper\"");
    }
    Helpers.Step step = helper.apply(helpers);
    if (inBlock) {
      helpers.query("RELEASE \"px helper\"");
    }
    try {
      helpers.run();
      return step;
    } catch (BackendError e) {
      SqlError error = Report.read(e.report(), state.charset());
      if (error.sqlState().equals(SqlState.QUERY_CANCELED)) {
        throw e;
      }
      if (inBlock) {
        rollBack();
      } else {
        bindAgain();
      }
      throw new Unsupported(
          "a constant could not be computed ahead of the rows: " + error.getMessage());
    }
  }

  private void rollBack() {
    var helpers = new Helpers(turn);
    helpers.query("ROLLBACK TO \"px helper\"");
    helpers.query("RELEASE \"px helper\"");
    helpers.run();
    turn.sync();
  }

  /** The implicit transaction has gone, and the client's portal with it. */
  private void bindAgain() {
    Portal portal = asked.portal();
    if (portal != null) {
      Messages bind =
          new Messages()
              .bind(
                  portal.name(), portal.statementName(), portal.arguments(), probe.binaryColumns())
              .add(Request.FLUSH);
      turn.exchange(bind, Reply.BIND_COMPLETE, 1);
    }
  }
}
