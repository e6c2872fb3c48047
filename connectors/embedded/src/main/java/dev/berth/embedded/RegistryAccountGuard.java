package dev.berth.embedded;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.berth.schemas.host.Daemons;
import dev.berth.schemas.host.IdleConnections;
import dev.berth.schemas.host.SocketOwners;
import dev.berth.schemas.host.UnixAccount;
import java.io.InterruptedIOException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/**
 * Lets only this process's account and root into the dev registry. It also runs the requests,
 * because the JDK's server gives one a thread as soon as its first byte has come.
 */
final class RegistryAccountGuard implements Executor, AutoCloseable {
  static final int MAX_UNKNOWN_REQUESTS = 128;

  private static final Pattern OWN_HOST =
      Pattern.compile("(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d+)?", Pattern.CASE_INSENSITIVE);

  private final UnixAccount owner = UnixAccount.own();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Daemons.named("dev-registry"));

  /** Interrupting a thread closes the connection that it waits on. */
  private final IdleConnections<Thread> lobby =
      new IdleConnections<>(MAX_UNKNOWN_REQUESTS, Thread::interrupt);

  @Override
  public void execute(Runnable request) {
    threads.execute(
        () -> {
          lobby.enter(Thread.currentThread());
          try {
            request.run();
          } finally {
            lobby.leave(Thread.currentThread());
          }
        });
  }

  /** Looks the peer up each time, since the server does not tell one connection from the next. */
  void admit(HttpExchange exchange) throws InterruptedIOException {
    if (SocketOwners.ofPeer(exchange.getLocalAddress(), exchange.getRemoteAddress())
        .filter(owner::trusts)
        .isEmpty()) {
      throw new ApiError(
          403,
          "This registry admits only %s, which runs it, and root. Connect as one of them."
              .formatted(owner));
    }
    refuseWebPages(exchange.getRequestHeaders());
    if (!lobby.leave(Thread.currentThread())) {
      throw new InterruptedIOException("the request waited too long among too many");
    }
  }

  /** A page in the user's browser can reach loopback, directly or by rebinding its own name. */
  private static void refuseWebPages(Headers headers) {
    String host = headers.getFirst("Host");
    if (host == null || !OWN_HOST.matcher(host).matches()) {
      throw new ApiError(403, "This registry answers only to localhost and 127.0.0.1.");
    }
    String origin = headers.getFirst("Origin");
    if (origin != null && !origin.equals("http://" + host)) {
      throw new ApiError(403, "This registry does not answer other sites' pages.");
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
