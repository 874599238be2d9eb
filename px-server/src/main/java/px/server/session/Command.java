package px.server.session;

import java.util.List;

/** A statement that px rewrites or answers. It may be prepared once and executed many times. */
public interface Command {
  /**
   * The one statement that the primary parses in place of the client's. It has the same parameters
   * and result columns, because the primary describes it to drivers even when px answers.
   */
  String sql();

  /**
   * Runs before each execution and may block. A {@link px.catalog.SqlError} goes to the client and
   * aborts its transaction.
   */
  default Outcome execute(ClientSession session) {
    return Outcome.PROCEED;
  }

  /** Runs after {@link #sql} has succeeded, in its transaction, before the client learns of it. */
  default void completed(ClientSession session) {}

  /** What follows {@link #execute}. */
  sealed interface Outcome {
    Outcome PROCEED = new Proceed();

    /** The primary runs {@link Command#sql}, and the client gets its result. */
    record Proceed() implements Outcome {}

    /** The client gets these rows of text columns, if there are columns, and this command tag. */
    record Answer(List<String> columns, List<List<String>> rows, String tag) implements Outcome {
      public static Answer tag(String tag) {
        return new Answer(List.of(), List.of(), tag);
      }
    }
  }
}
