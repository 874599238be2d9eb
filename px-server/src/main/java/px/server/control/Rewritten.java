package px.server.control;

import java.util.function.Consumer;
import java.util.function.Function;
import px.server.session.ClientSession;
import px.server.session.Command;

/** A command made of its text for the primary and of what happens around each execution. */
record Rewritten(
    String sql, Function<ClientSession, Outcome> before, Consumer<ClientSession> afterwards)
    implements Command {
  Rewritten(String sql, Function<ClientSession, Outcome> before) {
    this(sql, before, _ -> {});
  }

  /** The primary runs the text, once {@code preparation} has not thrown. */
  static Rewritten after(Consumer<ClientSession> preparation, String sql) {
    return new Rewritten(
        sql,
        session -> {
          preparation.accept(session);
          return Outcome.PROCEED;
        });
  }

  Rewritten then(Consumer<ClientSession> check) {
    return new Rewritten(sql, before, check);
  }

  @Override
  public void completed(ClientSession session) {
    afterwards.accept(session);
  }

  @Override
  public Outcome execute(ClientSession session) {
    return before.apply(session);
  }
}
