package dev.berth.cli.terminal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Turns Ctrl-C and TERM into a request to stop, so that a command closes its parts in order and
 * picks its own exit code, which a shutdown hook cannot.
 */
public final class Signals {
  /** The exit code of a command that Ctrl-C cut short. */
  public static final int INTERRUPTED = 130;

  private Signals() {}

  /** Completes at the first signal. A second one ends the process at once. */
  public static CompletableFuture<Void> stopRequest() {
    CompletableFuture<Void> request = new CompletableFuture<>();
    onStop(
        () -> {
          if (!request.complete(null)) {
            Runtime.getRuntime().halt(INTERRUPTED);
          }
        });
    return request;
  }

  // By reflection, because javac's warning about sun.misc cannot be suppressed.
  private static void onStop(Runnable action) {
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
      for (String name : List.of("INT", "TERM")) {
        signal
            .getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this Java runtime lacks the module jdk.unsupported", e);
    }
  }
}
