package px.catalog;

/** PX cannot run this statement, so the primary will. The message is a reason a user can act on. */
public final class Unsupported extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public Unsupported(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
