package px.server.session;

import px.catalog.SqlError;

/** A session, as its {@link Interceptor} sees it. */
public interface SessionHandle {
  SessionState state();

  /**
   * Runs the task as soon as the backend is free, though the client has asked for nothing. If the
   * task throws {@link SqlError}, the transaction aborts at once, and the client's next request
   * gets the error. Any thread may call this.
   */
  void interject(Turn.Task task);
}
