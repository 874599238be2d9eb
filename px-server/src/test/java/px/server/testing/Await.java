package px.server.testing;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Polls for a condition, with a deadline that only a real failure reaches. */
public final class Await {
  private static final Duration DEADLINE = Duration.ofSeconds(90);

  private Await() {}

  public static void until(String what, Callable<Boolean> condition) {
    long deadline = System.nanoTime() + DEADLINE.toNanos();
    for (int pause = 5; !Unchecked.get(condition); pause = Math.min(100, pause * 2)) {
      if (System.nanoTime() > deadline) {
        throw new AssertionError("gave up waiting for " + what);
      }
      int millis = pause;
      Unchecked.run(() -> Thread.sleep(millis));
    }
  }
}
