package px.catalog;

import org.jspecify.annotations.Nullable;

/** An error as a PostgreSQL client receives it. */
public final class SqlError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String sqlState;
  private final String message;
  private final @Nullable String detail;
  private final @Nullable String hint;

  public SqlError(String sqlState, String message) {
    this(sqlState, message, null, null);
  }

  public SqlError(String sqlState, String message, @Nullable String detail, @Nullable String hint) {
    super(message);
    this.sqlState = sqlState;
    this.message = message;
    this.detail = detail;
    this.hint = hint;
  }

  public SqlError withDetail(String text) {
    return new SqlError(sqlState, message, text, hint);
  }

  public SqlError withHint(String text) {
    return new SqlError(sqlState, message, detail, text);
  }

  public String sqlState() {
    return sqlState;
  }

  @Override
  public String getMessage() {
    return message;
  }

  public @Nullable String detail() {
    return detail;
  }

  public @Nullable String hint() {
    return hint;
  }
}
