package px.server.route;

import px.server.session.Portal;
import px.server.session.Turn;
import px.server.wire.Messages;
import px.server.wire.Reply;

/** A result that px serves, whole or a few rows for each Execute. */
abstract class Cursor implements Portal.Rows {
  /**
   * Moves past the next {@code count} rows, or as many as are left, and returns how many. If {@code
   * send}, they go to the client.
   */
  abstract long advance(Turn turn, long count, boolean send);

  /** Ends the result, of which this request gave {@code rows}. */
  abstract Messages completion(long rows);

  /** Answers the request that made this cursor. A portal keeps it for the Executes that follow. */
  final void open(Turn turn, Asked asked) {
    if (asked.portal() != null) {
      asked.portal().serve(this);
    }
    fetch(turn, asked.rowLimit());
  }

  /** Like PostgreSQL, it suspends at the limit without looking whether more rows follow. */
  final void fetch(Turn turn, int rowLimit) {
    long limit = rowLimit == 0 ? Long.MAX_VALUE : rowLimit;
    long rows = advance(turn, limit, true);
    turn.tell(rows == limit ? new Messages().add(Reply.PORTAL_SUSPENDED) : completion(rows));
  }
}
