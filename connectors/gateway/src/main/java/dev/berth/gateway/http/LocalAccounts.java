package dev.berth.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.host.SocketOwners;
import dev.berth.schemas.host.UnixAccount;
import dev.berth.schemas.spec.Refusal;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Optional;
import org.eclipse.jetty.server.ConnectionMetaData;

/**
 * Without tokens, a caller is the account that holds the other end of the connection. The gateway's
 * own account and root are admins, and may give any name in the Berth-User header.
 */
public final class LocalAccounts implements Callers {
  private static final String PEER = "berth.peer";

  private final UnixAccount owner = UnixAccount.own();
  private final String ownersName = System.getProperty("user.name");
  private final boolean admitsOthers;

  /** What is known of a connection, which is looked up for its first request only. */
  private sealed interface Peer {}

  private record Trusted() implements Peer {}

  private record Guest(String login) implements Peer {}

  private record Refused(String why) implements Peer {}

  /** With {@code admitsOthers}, any other account is a user under its login name. */
  public LocalAccounts(boolean admitsOthers) {
    this.admitsOthers = admitsOthers;
  }

  @Override
  public Caller identify(Context request) {
    ConnectionMetaData connection = Exchange.jetty(request).getConnectionMetaData();
    Peer peer = (Peer) connection.getAttribute(PEER);
    if (peer == null) {
      peer = lookUp(connection);
      connection.setAttribute(PEER, peer);
    }
    if (peer instanceof Refused refused) {
      throw Problem.forbidden(refused.why());
    }
    return peer instanceof Guest guest
        ? new Caller(guest.login(), Caller.Role.USER, false)
        : new Caller(claimedName(request), Caller.Role.ADMIN, false);
  }

  private Peer lookUp(ConnectionMetaData connection) {
    Optional<UnixAccount> found =
        SocketOwners.ofPeer(
            (InetSocketAddress) connection.getLocalSocketAddress(),
            (InetSocketAddress) connection.getRemoteSocketAddress());
    if (found.isEmpty()) {
      return new Refused(
          "/proc/net/tcp does not tell whose this connection is; connect from this machine, or"
              + " start the gateway with --tokens");
    }
    UnixAccount account = found.get();
    if (owner.trusts(account)) {
      return new Trusted();
    }
    if (!admitsOthers) {
      return new Refused(
          ("this gateway admits only %s, who runs it, and root, not %s; ask them to start it with"
                  + " --local-users or --tokens, or start your own `berth dev` on another --port")
              .formatted(ownersName, account));
    }
    try {
      return account
          .loginName()
          .<Peer>map(Guest::new)
          .orElseGet(
              () -> new Refused(account + " has no login name; use an account that has one"));
    } catch (IOException e) {
      throw Problem.unavailable(
          "cannot run getent to learn your login name; ask the gateway's operator to install it");
    }
  }

  private String claimedName(Context request) {
    String header = request.header("Berth-User");
    try {
      return header == null || header.isBlank() ? ownersName : URLDecoder.decode(header, UTF_8);
    } catch (IllegalArgumentException e) {
      throw Refusal.invalid("expected a percent-encoded name in the Berth-User header");
    }
  }
}
