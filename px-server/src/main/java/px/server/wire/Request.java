package px.server.wire;

/** The type bytes of the messages that a client sends. */
public final class Request {
  public static final byte BIND = 'B';
  public static final byte CLOSE = 'C';
  public static final byte COPY_DATA = 'd';
  public static final byte COPY_DONE = 'c';
  public static final byte COPY_FAIL = 'f';
  public static final byte DESCRIBE = 'D';
  public static final byte EXECUTE = 'E';
  public static final byte FLUSH = 'H';
  public static final byte FUNCTION_CALL = 'F';
  public static final byte PARSE = 'P';
  public static final byte PASSWORD = 'p';
  public static final byte QUERY = 'Q';
  public static final byte SYNC = 'S';
  public static final byte TERMINATE = 'X';

  /** The first byte of Describe and Close says which kind of name follows. */
  public static final byte STATEMENT = 'S';

  public static final byte PORTAL = 'P';

  private static final int SMALL_LIMIT = 10_000;
  private static final int LARGE_LIMIT = 0x3fff_fffe;

  private Request() {}

  /** Refuses a header that PostgreSQL would refuse from a client that has logged in. */
  public static void checkHeader(byte type, int bodyLength) {
    int limit =
        switch (type) {
          case QUERY, PARSE, BIND, FUNCTION_CALL, COPY_DATA -> LARGE_LIMIT;
          case CLOSE, DESCRIBE, EXECUTE, FLUSH, SYNC, TERMINATE, COPY_DONE, COPY_FAIL ->
              SMALL_LIMIT;
          default -> throw new ProtocolViolation("invalid frontend message type " + (type & 0xff));
        };
    if (bodyLength > limit - Integer.BYTES) {
      throw new ProtocolViolation("invalid message length");
    }
  }
}
