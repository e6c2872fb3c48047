package dev.berth.schemas.host;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/**
 * Tells whose a TCP socket on this machine is, from Linux's tables. A look-up reads through all of
 * the machine's sockets, so make one for each connection and not for each request.
 */
public final class SocketOwners {
  /** Java's sockets are in the first even when they speak IPv4. */
  private static final List<Path> TABLES =
      List.of(Path.of("/proc/net/tcp6"), Path.of("/proc/net/tcp"));

  /** A table is read in pieces, and a row can slip between two while other sockets close. */
  private static final int READINGS = 3;

  private static final int LOCAL = 1;
  private static final int REMOTE = 2;
  private static final int UID = 7;
  private static final int INODE = 9;

  private SocketOwners() {}

  /**
   * Who holds the other end of a connection. Empty if that is on another machine, has been closed,
   * or cannot be looked up, all of which a server must take as a stranger.
   */
  public static Optional<UnixAccount> ofPeer(InetSocketAddress ours, InetSocketAddress peer) {
    Optional<UnixAccount> owner = Optional.empty();
    for (int reading = 0; reading < READINGS && owner.isEmpty(); reading++) {
      owner = find(peer.getPort(), (local, remote) -> local.equals(peer) && remote.equals(ours));
    }
    return owner;
  }

  /** Who would accept a connection to this address, if anyone on this machine would. */
  public static Optional<UnixAccount> ofListener(InetSocketAddress address) {
    int port = address.getPort();
    return find(port, (local, remote) -> remote.getPort() == 0 && local.equals(address))
        .or(
            () ->
                find(
                    port,
                    (local, remote) ->
                        remote.getPort() == 0
                            && local.getPort() == port
                            && local.getAddress().isAnyLocalAddress()));
  }

  private static Optional<UnixAccount> find(
      int localPort, BiPredicate<InetSocketAddress, InetSocketAddress> wanted) {
    String port = ":" + HexFormat.of().withUpperCase().toHexDigits((short) localPort) + " ";
    for (Path table : TABLES) {
      try (BufferedReader rows = Files.newBufferedReader(table, US_ASCII)) {
        for (String row = rows.readLine(); row != null; row = rows.readLine()) {
          if (!row.contains(port)) {
            continue;
          }
          String[] columns = row.strip().split(" +", -1);
          // A socket that has been closed stays listed for a while, with no inode and as root's.
          if (!columns[INODE].equals("0")
              && wanted.test(address(columns[LOCAL]), address(columns[REMOTE]))) {
            return Optional.of(new UnixAccount(Long.parseLong(columns[UID])));
          }
        }
      } catch (IOException e) {
        // A kernel without IPv6 has no table for it.
      }
    }
    return Optional.empty();
  }

  /** Words of 32 bits in the machine's byte order. Java reads a mapped address as the IPv4 one. */
  private static InetSocketAddress address(String column) throws UnknownHostException {
    int colon = column.indexOf(':');
    ByteBuffer bytes = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < colon; at += 8) {
      bytes.putInt(HexFormat.fromHexDigits(column, at, at + 8));
    }
    return new InetSocketAddress(
        InetAddress.getByAddress(bytes.array()),
        HexFormat.fromHexDigits(column, colon + 1, column.length()));
  }
}
