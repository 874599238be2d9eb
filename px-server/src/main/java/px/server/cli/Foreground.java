package px.server.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The signals that steer a process which runs until it is told to stop. */
final class Foreground {
  private static final String RELOAD = "HUP";

  private final BlockingQueue<String> signals = new LinkedBlockingQueue<>();

  /** From here on SIGHUP, SIGINT and SIGTERM wait for {@link #runUntilStopped}. */
  Foreground() {
    for (String name : new String[] {RELOAD, "INT", "TERM"}) {
      onSignal(name, () -> signals.add(name));
    }
  }

  /** Returns at SIGTERM or SIGINT, and calls {@code reload} at each SIGHUP until then. */
  void runUntilStopped(Runnable reload) throws InterruptedException {
    while (signals.take().equals(RELOAD)) {
      reload.run();
    }
  }

  /** By reflection, because javac's warning about sun.misc.Signal cannot be suppressed. */
  static void onSignal(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      Object proxy =
          MethodHandleProxies.asInterfaceInstance(
              handler, MethodHandles.dropArguments(run, 0, signal));
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("could not handle SIG" + name, e);
    }
  }
}
