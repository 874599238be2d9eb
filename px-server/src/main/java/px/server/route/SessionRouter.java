package px.server.route;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import px.parser.lex.Lexer;
import px.parser.lex.Token;
import px.server.session.BackendError;
import px.server.session.Command;
import px.server.session.Control;
import px.server.session.Glance.Trait;
import px.server.session.Interceptor;
import px.server.session.Portal;
import px.server.session.SessionState.Status;
import px.server.session.Statement;
import px.server.session.Turn;
import px.server.session.Turn.Ending;
import px.server.settings.PxSettings;

/** Sorts one session's statements into those to relay at once and those that px must look into. */
final class SessionRouter implements Interceptor {
  private final Client client;
  private final KnownSettings settings;
  private final Control control;
  private final Verdicts verdicts;
  private final int login;

  SessionRouter(Client client, Control control, Verdicts verdicts) {
    this.client = client;
    this.settings = client.settings();
    this.control = control;
    this.verdicts = verdicts;
    this.login = Objects.hash(client.state().user(), client.state().database());
  }

  @Override
  public Turn.Task onLogin() {
    return turn -> {
      try {
        settings.readAtLogin(turn);
        turn.sync();
      } catch (BackendError _) {
        // A tiny statement_timeout, say. The first query will ask again.
      }
      return Ending.ANSWERED;
    };
  }

  @Override
  public Optional<Command> recognize(String statement) {
    return Prewarm.recognize(statement, client).or(() -> control.recognize(statement));
  }

  @Override
  public Turn.@Nullable Task onQuery(Statement statement) {
    if (statement.has(Trait.SEVERAL)) {
      return statement.has(Trait.PX_NAME) || mayRunAsPx(statement) || movesPxCursor(statement)
          ? turn -> new Script(turn, this, client, statement).run()
          : null;
    }
    return taskFor(Asked.simple(statement));
  }

  @Override
  public Turn.@Nullable Task onExecute(Portal portal, int rowLimit) {
    if (portal.rows() instanceof Cursor cursor) {
      return turn -> PortalCommands.resume(turn, portal, cursor, rowLimit);
    }
    return taskFor(new Asked(portal.statement(), portal, rowLimit));
  }

  /** The task for a single statement, or null to relay it. */
  Turn.@Nullable Task taskFor(Asked asked) {
    Statement statement = asked.statement();
    Command command = statement.command();
    if (command != null) {
      return turn -> new CommandRun(turn, client, asked, command).run();
    }
    if (mayRunAsPx(statement)) {
      return turn -> route(turn, asked);
    }
    if (movesPxCursor(statement)) {
      return turn -> PortalCommands.move(turn, statement);
    }
    return statement.has(Trait.DATABASE) ? _ -> leaveDatabases(statement) : null;
  }

  /** False if it is known to stay on the primary, with nothing to tell the client about that. */
  boolean mayRunAsPx(Statement statement) {
    if (!statement.has(Trait.QUERY)) {
      return false;
    }
    boolean hinted = isHinted(statement);
    if (!hinted && !statement.has(Trait.READS)) {
      return false;
    }
    if (!settings.isFresh()) {
      return true;
    }
    PxSettings values = settings.values();
    return (hinted || values.pxEnabled()) && !verdicts.staysOnPrimary(key(statement));
  }

  boolean isHinted(Statement statement) {
    return statement.has(Trait.HINT) || (statement.has(Trait.EXECUTE) && client.hasPreparedHint());
  }

  /** The statement has stayed on the primary for a reason that is likely to hold next time. */
  void stayed(Statement statement) {
    if (!settings.values().traceFallback()) {
      verdicts.confirm(key(statement));
    }
  }

  private Ending route(Turn turn, Asked asked) {
    Statement statement = asked.statement();
    return switch (new QueryRoute(turn, client, asked, isHinted(statement)).run()) {
      case PX -> {
        verdicts.forget(key(statement));
        yield Ending.ANSWERED;
      }
      case PRIMARY -> {
        stayed(statement);
        yield Ending.RELAY;
      }
      case PRIMARY_THIS_TIME -> Ending.RELAY;
    };
  }

  private boolean movesPxCursor(Statement statement) {
    return statement.has(Trait.CURSOR)
        && client.state().status() != Status.FAILED
        && client.state().portals().stream().anyMatch(portal -> portal.rows() != null);
  }

  /** px's idle connections to a database would keep it from being dropped, renamed or copied. */
  private Ending leaveDatabases(Statement statement) {
    String sql = new String(statement.text(), client.state().charset());
    for (Token token : Lexer.tokens(sql, !client.state().backslashEscapes())) {
      if (token.isName() || token.kind() == Token.Kind.STRING) {
        client.machinery().scheduler().retire(token.value());
      }
    }
    return Ending.RELAY;
  }

  @Override
  public void relayed(Statement statement) {
    settings.note(statement);
    if (statement.has(Trait.PREPARE)) {
      client.prepared(statement.has(Trait.HINT));
    }
  }

  @Override
  public void tookLong(Statement statement) {
    verdicts.forget(key(statement));
  }

  @Override
  public void transactionEnded() {
    settings.transactionEnded();
  }

  private long key(Statement statement) {
    return Verdicts.key(statement.glance().shape(), 31 * login + settings.hash());
  }
}
