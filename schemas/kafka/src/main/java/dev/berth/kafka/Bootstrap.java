package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.utils.Utils;

/** The brokers to ask first, each as {@code host:port}. */
record Bootstrap(List<String> addresses) {
  private static final int CONNECT_TIMEOUT_MS = 4000;

  static Bootstrap parse(String text) {
    List<String> addresses = Arrays.stream(text.split(",", -1)).map(String::strip).toList();
    for (String address : addresses) {
      if (!address.matches(".+:\\d{1,5}")
          || Utils.getHost(address) == null
          || Utils.getPort(address) > 65535) {
        throw new SetupException(
            "expected Kafka's address as HOST:PORT, or several separated by commas");
      }
    }
    return new Bootstrap(addresses);
  }

  /** Returns as soon as one of them accepts a connection. */
  void checkListening() {
    IOException failure = new IOException();
    for (String address : addresses) {
      try {
        for (InetAddress host : InetAddress.getAllByName(Utils.getHost(address))) {
          try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(host, Utils.getPort(address)), CONNECT_TIMEOUT_MS);
            return;
          } catch (IOException e) {
            failure = e;
          }
        }
      } catch (UnknownHostException e) {
        failure = e;
      }
    }
    throw Failures.unreachable(toString(), SetupException.causeOf(failure), failure);
  }

  @Override
  public String toString() {
    return String.join(",", addresses);
  }
}
