package px.motion;

import org.jspecify.annotations.Nullable;

/** A peer could not be reached, went away, or broke the protocol. */
public final class MotionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String peer;

  MotionException(@Nullable String peer, String message) {
    // Every exchange ends with one, and a stack trace is slow to take.
    super(message, null, false, false);
    this.peer = peer;
  }

  /** The id of the process at fault, if it got as far as telling it. */
  public @Nullable String peer() {
    return peer;
  }
}
