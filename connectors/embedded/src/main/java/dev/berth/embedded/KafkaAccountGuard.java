package dev.berth.embedded;

import dev.berth.schemas.host.SocketOwners;
import dev.berth.schemas.host.UnixAccount;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import kafka.network.DataPlaneAcceptor;
import kafka.network.Processor;
import kafka.network.SocketServer;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets only this process's account and root into a listener that asks for no credentials.
 *
 * <p>Kafka's plug-ins learn of a connection only once it has sent a request, and some requests pass
 * no authorizer. So this takes the place of the queues through which accepted sockets reach the
 * network threads. If a Kafka upgrade moves those, the listener does not open.
 */
final class KafkaAccountGuard {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaAccountGuard.class);
  private static final int QUEUE_LENGTH = 20;

  private final UnixAccount owner = UnixAccount.own();
  private final Set<UnixAccount> reported = ConcurrentHashMap.newKeySet();

  /** Must come before the listener opens. */
  void guard(SocketServer server, String listener) {
    DataPlaneAcceptor acceptor =
        server.dataPlaneAcceptors().values().stream()
            .filter(any -> any.endPoint().listener().equals(listener))
            .findFirst()
            .orElseThrow();
    if (acceptor.endPoint().securityProtocol() != SecurityProtocol.PLAINTEXT) {
      return;
    }
    // A network thread that was added while Kafka runs would have an ordinary queue.
    server.config().removeReconfigurable(acceptor);
    try {
      Field queue = Processor.class.getDeclaredField("newConnections");
      queue.setAccessible(true);
      for (int i = 0; i < acceptor.processors().length(); i++) {
        queue.set(acceptor.processors().apply(i), new Arrivals());
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this Kafka takes its new connections in another way", e);
    }
  }

  private void screen(SocketChannel socket) {
    try {
      Optional<UnixAccount> peer =
          SocketOwners.ofPeer(
              (InetSocketAddress) socket.getLocalAddress(),
              (InetSocketAddress) socket.getRemoteAddress());
      if (peer.filter(owner::trusts).isEmpty()) {
        // Kafka then reads nothing, and tidies up as after any client that has left.
        socket.shutdownInput();
        peer.filter(reported::add).ifPresent(this::report);
      }
    } catch (IOException e) {
      Utils.closeQuietly(socket, "a refused connection");
    }
  }

  /** Kafka's protocol has no way to tell the client itself. */
  private void report(UnixAccount stranger) {
    LOG.warn(
        "Kafka refused {}, since it admits only {} and root. Run that program as one of them, or"
            + " let it use the gateway with --local-users",
        stranger,
        owner);
  }

  /** Kafka offers every socket, and only then may wait to put the same one. */
  @SuppressWarnings("serial")
  private final class Arrivals extends ArrayBlockingQueue<SocketChannel> {
    Arrivals() {
      super(QUEUE_LENGTH);
    }

    @Override
    public boolean offer(SocketChannel socket) {
      screen(socket);
      return super.offer(socket);
    }
  }
}
