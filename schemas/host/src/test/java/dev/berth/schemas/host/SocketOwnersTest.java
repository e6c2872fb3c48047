package dev.berth.schemas.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SocketOwnersTest {
  private static ServerSocketChannel listen() throws IOException {
    return ServerSocketChannel.open()
        .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  }

  /** Java's ordinary socket is an IPv6 one with a mapped address, and curl's an IPv4 one. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPeerHasAnOwnerUntilItCloses(boolean ipv4) throws IOException {
    try (ServerSocketChannel server = listen()) {
      InetSocketAddress ours = (InetSocketAddress) server.getLocalAddress();
      SocketChannel client =
          ipv4 ? SocketChannel.open(StandardProtocolFamily.INET) : SocketChannel.open();
      client.connect(ours);
      try (SocketChannel accepted = server.accept()) {
        InetSocketAddress peer = (InetSocketAddress) accepted.getRemoteAddress();

        assertThat(SocketOwners.ofPeer(ours, peer)).contains(UnixAccount.own());
        client.shutdownOutput();
        assertThat(SocketOwners.ofPeer(ours, peer)).contains(UnixAccount.own());
        client.close();
        assertThat(SocketOwners.ofPeer(ours, peer)).isEmpty();
      }
    }
  }

  @Test
  void aListenerHasAnOwnerUntilItCloses() throws IOException {
    InetSocketAddress address;
    try (ServerSocketChannel server = listen()) {
      address = (InetSocketAddress) server.getLocalAddress();
      assertThat(SocketOwners.ofListener(address)).contains(UnixAccount.own());
    }
    assertThat(SocketOwners.ofListener(address)).isEmpty();
  }

  @Test
  void anAccountTrustsItselfAndRoot() throws IOException {
    UnixAccount ana = new UnixAccount(1000);

    assertThat(ana.trusts(ana) && ana.trusts(UnixAccount.ROOT)).isTrue();
    assertThat(UnixAccount.ROOT.trusts(ana) || ana.trusts(new UnixAccount(1001))).isFalse();
    assertThat(UnixAccount.ROOT.loginName()).contains("root");
    assertThat(new UnixAccount(4_000_000_000L).loginName()).isEmpty();
  }
}
