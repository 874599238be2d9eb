package px.server.config;

/** A mistake in how px was set up. The message is all that the user needs: cause and fix. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String message;

  public ConfigException(String message) {
    super(message);
    this.message = message;
  }

  public ConfigException(String message, Throwable cause) {
    super(message, cause);
    this.message = message;
  }

  @Override
  public String getMessage() {
    return message;
  }
}
