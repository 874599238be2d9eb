package px.server.testing;

import com.google.common.base.Throwables;
import java.util.concurrent.Callable;

/** Calls code with checked exceptions from a lambda or a field's initializer. */
public final class Unchecked {
  private Unchecked() {}

  /** Code without a result. */
  public interface Action {
    void run() throws Exception;
  }

  public static <T> T get(Callable<T> code) {
    try {
      return code.call();
    } catch (Exception e) {
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }

  public static void run(Action code) {
    get(() -> {
      code.run();
      return true;
    });
  }
}
