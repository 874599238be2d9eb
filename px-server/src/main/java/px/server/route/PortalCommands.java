package px.server.route;

import com.google.common.primitives.Longs;
import java.util.List;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.parser.lex.Lexer;
import px.parser.lex.Token;
import px.server.session.Portal;
import px.server.session.Statement;
import px.server.session.Turn;
import px.server.session.Turn.Ending;
import px.server.wire.Messages;
import px.server.wire.Request;

/** Later requests for a portal whose rows px has begun to serve. */
final class PortalCommands {
  private PortalCommands() {}

  static Ending resume(Turn turn, Portal portal, Cursor cursor, int rowLimit) {
    // The backend says whether the portal is still there and its transaction sound.
    var helpers = new Helpers(turn);
    helpers.describeExisting(Request.PORTAL, portal.name());
    Helpers.Step timeout = helpers.query("SHOW statement_timeout");
    helpers.run();
    turn.setTimeout(BackendSettings.duration(timeout.column(0).getFirst()));
    cursor.fetch(turn, rowLimit);
    return Ending.ANSWERED;
  }

  /** FETCH and MOVE can name a portal of the protocol. asyncpg skips rows that way. */
  static Ending move(Turn turn, Statement statement) {
    String sql = new String(statement.text(), turn.state().charset());
    List<Token> tokens =
        Lexer.tokens(sql, !turn.state().backslashEscapes()).stream()
            .filter(token -> token.kind() != Token.Kind.END && !token.isSymbol(";"))
            .toList();
    for (Portal portal : turn.state().portals()) {
      if (tokens.size() > 1
          && portal.name().equals(tokens.getLast().value())
          && portal.rows() instanceof Cursor cursor) {
        long moved = cursor.advance(turn, forwardCount(tokens), false);
        turn.tell(new Messages().commandComplete("MOVE " + moved));
        return Ending.ANSWERED;
      }
    }
    return Ending.RELAY;
  }

  private static long forwardCount(List<Token> tokens) {
    List<String> direction =
        tokens.subList(1, tokens.size() - 1).stream()
            .map(Token::value)
            .filter(word -> !List.of("forward", "next", "from", "in").contains(word))
            .toList();
    String amount = direction.isEmpty() ? "1" : String.join(" ", direction);
    Long count = amount.equals("all") ? Long.valueOf(Long.MAX_VALUE) : Longs.tryParse(amount);
    if (!tokens.getFirst().isWord("move") || count == null || count < 1) {
      throw new SqlError(
              SqlState.FEATURE_NOT_SUPPORTED, "a portal that runs as PX can only MOVE FORWARD")
          .withHint("Read it with Execute messages, or use DECLARE.");
    }
    return count;
  }
}
