package dev.berth.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.SetupException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Optional;

/**
 * One of the registry's base URLs. It rests on {@link URL}, because {@link URI} finds no host in a
 * name with an underscore, such as Docker Compose gives.
 */
final class RegistryUrl {
  private final URL url;

  private RegistryUrl(URL url) {
    this.url = url;
  }

  static RegistryUrl parse(String text) {
    try {
      URL url = new URI(text).toURL();
      if (text.matches("https?://.*")
          && url.getHost().matches("[\\w.-]+|\\[.+]")
          && url.getPort() <= 65535) {
        return new RegistryUrl(url);
      }
    } catch (URISyntaxException | MalformedURLException | IllegalArgumentException e) {
      // Its message quotes the URL, which may hold a password.
    }
    throw new SetupException("expected the schema registry's URL, like http://registry:8081");
  }

  /** The {@code user:password} before the host. */
  Optional<String> userInfo() {
    return Optional.ofNullable(url.getUserInfo())
        .map(encoded -> URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8));
  }

  /** Whether another URL is on this server, or on its host after a step up to TLS. */
  boolean vouchesFor(URL other) {
    return url.getHost().equalsIgnoreCase(other.getHost())
        && (url.getProtocol().equals(other.getProtocol())
            ? portOf(url) == portOf(other)
            : other.getProtocol().equals("https"));
  }

  private static int portOf(URL url) {
    return url.getPort() < 0 ? url.getDefaultPort() : url.getPort();
  }

  static String originOf(URL url) {
    return url.getProtocol()
        + "://"
        + url.getHost()
        + (url.getPort() < 0 ? "" : ":" + url.getPort());
  }

  /** Without credentials or a final slash. */
  @Override
  public String toString() {
    return originOf(url) + url.getPath().replaceAll("/+$", "");
  }
}
