package io.tidewater.cli.terminal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/**
 * Ctrl-C and SIGTERM. Until a command listens, they end the process at once. From then on the first
 * one only asks the command to finish, with everything still alive, and a second ends the process.
 */
public final class StopSignal {
  private static final int KILLED_BY_SIGNAL = 128;

  private final CompletableFuture<Void> requested = new CompletableFuture<>();
  private volatile boolean listening;

  /** Completes when the user asks to stop. The caller undertakes to finish soon after that. */
  public CompletableFuture<Void> listen() {
    listening = true;
    return requested.copy();
  }

  /** Asks the command to stop. False if it does not listen, or has been asked before. */
  public boolean request() {
    return requested.complete(null) && listening;
  }

  /** A signal that the operating system raises. */
  public static StopSignal ofProcess() {
    var stop = new StopSignal();
    IntConsumer handler =
        number -> {
          if (!stop.request()) {
            System.exit(KILLED_BY_SIGNAL + number);
          }
        };
    try {
      handle("INT", handler);
      handle("TERM", handler);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This JVM does not let programs handle signals", e);
    }
    return stop;
  }

  // A shutdown hook will not do: Flink's and Hadoop's hooks would run beside it and remove what the
  // job still needs. The reflection avoids a compiler warning that cannot be suppressed.
  private static void handle(String name, IntConsumer action) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    var lookup = MethodHandles.publicLookup();
    MethodHandle onSignal =
        MethodHandles.filterArguments(
            lookup
                .findVirtual(
                    IntConsumer.class, "accept", MethodType.methodType(void.class, int.class))
                .bindTo(action),
            0,
            lookup.findVirtual(signal, "getNumber", MethodType.methodType(int.class)));
    signal
        .getMethod("handle", signal, handler)
        .invoke(
            null,
            signal.getConstructor(String.class).newInstance(name),
            MethodHandleProxies.asInterfaceInstance(handler, onSignal));
  }
}
