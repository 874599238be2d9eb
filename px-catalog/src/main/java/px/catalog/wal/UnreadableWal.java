package px.catalog.wal;

/** The stream is not WAL as px knows it, so nothing can be concluded from it. */
final class UnreadableWal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UnreadableWal(String message) {
    super(message);
  }
}
