package px.server.wire;

import px.catalog.SqlError;
import px.catalog.SqlState;

/** A peer broke the protocol, so its connection must close. */
public final class ProtocolViolation extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public ProtocolViolation(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  public SqlError toError() {
    return new SqlError(SqlState.PROTOCOL_VIOLATION, reason);
  }
}
