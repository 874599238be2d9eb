package px.server.control;

import java.util.function.Consumer;
import java.util.function.Function;
import px.server.session.ClientSession;
import px.server.session.Command;

/** A command made of its text for the primary and of what happens before each execution. */
record Rewritten(String sql, Function<ClientSession, Outcome> before) implements Command {
  /** The primary runs the text, once {@code preparation} has not thrown. */
  static Command after(Consumer<ClientSession> preparation, String sql) {
    return new Rewritten(
        sql,
        session -> {
          preparation.accept(session);
          return Outcome.PROCEED;
        });
  }

  @Override
  public Outcome execute(ClientSession session) {
    return before.apply(session);
  }
}
