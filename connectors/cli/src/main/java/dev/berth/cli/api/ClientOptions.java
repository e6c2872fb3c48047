package dev.berth.cli.api;

import dev.berth.cli.terminal.Failure;
import dev.berth.schemas.host.SocketOwners;
import dev.berth.schemas.host.UnixAccount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that every client command takes. Help lists them after the command's own. */
public final class ClientOptions {
  public static final int DEFAULT_PORT = 8470;
  public static final String DEFAULT_URL = "http://127.0.0.1:" + DEFAULT_PORT;

  private static final int FIRST_PERSONAL_UID = 1000;

  @Option(names = "--pool", order = 90, description = "The pool. Default: BERTH_POOL, or default.")
  @Nullable String pool;

  @Option(names = "--json", order = 91, description = "Print JSON, one value on each line.")
  boolean json;

  @Option(
      names = "--url",
      order = 92,
      description = "The gateway. Default: BERTH_URL, or " + DEFAULT_URL + ".")
  @Nullable String url = variable("BERTH_URL");

  @Option(
      names = "--token-file",
      order = 93,
      paramLabel = "FILE",
      description = "A file that holds your token. Default: the token in BERTH_TOKEN.")
  @Nullable Path tokenFile;

  @Option(
      names = "--ca-file",
      order = 94,
      paramLabel = "FILE",
      description = "Certificates to trust, in PEM. Default: BERTH_CA_FILE.")
  @Nullable String caFile = variable("BERTH_CA_FILE");

  /** An environment variable; an empty one counts as unset. */
  public static @Nullable String variable(String name) {
    String value = System.getenv(name);
    return value == null || value.isEmpty() ? null : value;
  }

  public boolean json() {
    return json;
  }

  /** The pool that {@code --pool} named, which a file may not contradict. */
  public @Nullable String poolFlag() {
    return pool;
  }

  public String pool() {
    return pool != null ? pool : Objects.requireNonNullElse(variable("BERTH_POOL"), "default");
  }

  public Request request(String... path) {
    return Request.inPool(pool(), path);
  }

  public Api connect() {
    if (url == null) {
      SocketOwners.ofListener(new InetSocketAddress(InetAddress.getLoopbackAddress(), DEFAULT_PORT))
          .ifPresent(listener -> checkUnnamedGateway(UnixAccount.own(), listener));
    }
    try {
      return new Api(
          new Transport(
              checkedUrl(),
              token(),
              caFile == null ? null : TrustedCertificates.in(Path.of(caFile))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Anyone can listen on the default port, and would be sent jobs, their env values and tokens. A
   * system account's listener is taken to be the machine's own installation.
   */
  static void checkUnnamedGateway(UnixAccount caller, UnixAccount listener) {
    if (!caller.trusts(listener) && listener.uid() >= FIRST_PERSONAL_UID) {
      throw Failure.failed(
          ("another account (%s) listens at %s, so nothing was sent. If you trust it, set"
                  + " BERTH_URL=%2$s; or start your own `berth dev` on another --port.")
              .formatted(listener, DEFAULT_URL));
    }
  }

  private String checkedUrl() {
    String base = Objects.requireNonNullElse(url, DEFAULT_URL).replaceFirst("/+$", "");
    if (!isHttp(base)) {
      // Not quoted back, since it may hold a password.
      throw Failure.usage("expected a URL like " + DEFAULT_URL + " in --url or BERTH_URL");
    }
    return base;
  }

  private static boolean isHttp(String text) {
    try {
      URI uri = new URI(text).parseServerAuthority();
      return text.matches("https?://[^?#@]+") && uri.getPort() <= 65_535;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  private @Nullable String token() throws IOException {
    String token = tokenFile == null ? variable("BERTH_TOKEN") : Files.readString(tokenFile);
    if (token != null && !token.strip().matches("[!-~]+")) {
      throw Failure.usage("a token is one word of ASCII; check BERTH_TOKEN or --token-file");
    }
    return token == null ? null : token.strip();
  }
}
