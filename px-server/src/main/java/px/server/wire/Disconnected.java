package px.server.wire;

/** The client or its backend has gone, so there is nobody left to work for. */
public final class Disconnected extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Disconnected() {
    super("the connection has closed", null, false, false);
  }
}
