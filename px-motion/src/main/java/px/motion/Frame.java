package px.motion;

/**
 * The unit that crosses a connection: {@code int length, byte kind, long id, int channel, bytes}.
 *
 * @param id a request's number, or an exchange's
 * @param channel a stream within the exchange
 */
@SuppressWarnings("ArrayRecordComponent")
record Frame(Kind kind, long id, int channel, byte[] bytes) {
  static final int HEADER_BYTES = 17;
  private static final byte[] EMPTY = new byte[0];

  /** The order is the wire format. */
  enum Kind {
    HELLO,
    PROOF,
    HEARTBEAT,
    MESSAGE,
    REQUEST,
    REPLY,
    REFUSAL,
    DATA,
    /** From a stream's sender: there is no more. */
    END,
    /** From a stream's receiver: it has consumed a window's share, so send as much again. */
    CREDIT,
    /** From a stream's receiver: it wants no more. */
    ENOUGH
  }

  static Frame of(Kind kind, long id, byte[] bytes) {
    return new Frame(kind, id, 0, bytes);
  }

  static Frame signal(Kind kind, long id, int channel) {
    return new Frame(kind, id, channel, EMPTY);
  }
}
