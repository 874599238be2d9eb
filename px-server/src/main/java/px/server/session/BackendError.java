package px.server.session;

import px.server.wire.Frame;

/** The client's backend has raised an error during a turn. Its transaction is aborted. */
public final class BackendError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Frame report;

  public BackendError(Frame report) {
    super("the backend raised an error", null, false, false);
    this.report = report;
  }

  /** The ErrorResponse, to be passed on as it is. */
  public Frame report() {
    return report;
  }
}
