package px.parser;

/**
 * The text is not a statement that px reads: it is another kind of statement, is malformed, or is
 * past a limit. It goes to the primary, and the message serves as the reason.
 */
public final class ParseException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public ParseException(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }

  static ParseException near(String text) {
    return new ParseException("px does not support the syntax at or near \"" + text + "\"");
  }
}
