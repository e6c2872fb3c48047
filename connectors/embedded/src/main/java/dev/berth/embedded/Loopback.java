package dev.berth.embedded;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** The only address that embedded servers listen on. */
final class Loopback {
  static final String HOST = "127.0.0.1";

  private Loopback() {}

  @SuppressWarnings("AddressSelection") // The host is a literal, so it has one address.
  static InetSocketAddress address(int port) {
    if (port < 0 || port > 65535) {
      throw new SetupException("expected a port from 0 to 65535, found " + port);
    }
    return new InetSocketAddress(HOST, port);
  }

  /** Checks that a port is free, or finds one for 0. */
  static int claim(String server, int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(address(port));
      return socket.getLocalPort();
    } catch (IOException e) {
      throw cannotListen(server, port, e);
    }
  }

  static SetupException cannotListen(String server, int port, IOException cause) {
    return new SetupException(
        "%s cannot listen on port %d (%s); stop what is using it or choose another port"
            .formatted(server, port, SetupException.causeOf(cause)),
        cause);
  }
}
