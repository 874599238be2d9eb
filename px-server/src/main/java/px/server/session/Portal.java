package px.server.session;

import org.jspecify.annotations.Nullable;
import px.server.wire.Arguments;

/**
 * A portal that the client has bound. The backend holds the real one, so px can leave its execution
 * to the backend at any moment before the first row.
 */
public final class Portal {
  /** Rows that px serves in the backend's place. */
  public interface Rows {
    /** Frees what the rows hold, without blocking. It may be called twice. */
    void release();
  }

  private final String name;
  private final String statementName;
  private final Statement statement;
  private final Arguments arguments;
  private boolean started;
  private @Nullable Rows rows;

  Portal(String name, String statementName, Statement statement, Arguments arguments) {
    this.name = name;
    this.statementName = statementName;
    this.statement = statement;
    this.arguments = arguments;
  }

  public String name() {
    return name;
  }

  public String statementName() {
    return statementName;
  }

  public Statement statement() {
    return statement;
  }

  public Arguments arguments() {
    return arguments;
  }

  /** Whether the backend may have given some of its rows, and so must give the rest. */
  public boolean startedOnBackend() {
    return started;
  }

  public void startOnBackend() {
    started = rows == null;
  }

  public @Nullable Rows rows() {
    return rows;
  }

  /** From now on px answers each Execute. The rows are released when the portal closes. */
  public void serve(Rows source) {
    rows = source;
  }

  void close() {
    if (rows != null) {
      rows.release();
    }
  }
}
