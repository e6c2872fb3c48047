package dev.berth.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The registry's address, credentials and TLS stores. No message made here repeats a secret. */
final class RegistrySettings {
  static final String PREFIX = "schema.registry.";

  private final Map<String, String> settings;
  private final List<String> urls = new ArrayList<>();
  private @Nullable String userInfo;

  RegistrySettings(String urls, Map<String, String> settings) {
    this.settings = Map.copyOf(settings);
    for (String text : urls.split(",", -1)) {
      URI url = parse(text.strip());
      String authority = url.getRawAuthority();
      int at = authority.lastIndexOf('@');
      if (at >= 0) {
        userInfo = url.getUserInfo();
      }
      String path = url.getRawPath().replaceAll("/+$", "");
      this.urls.add(url.getScheme() + "://" + authority.substring(at + 1) + path);
    }
  }

  private static URI parse(String text) {
    try {
      URI url = new URI(text);
      if (url.getHost() != null && url.getPort() <= 65535 && text.matches("https?://.*")) {
        return url;
      }
    } catch (URISyntaxException e) {
      // Its message quotes the URL, which may hold a password.
    }
    throw new SetupException("expected the schema registry's URL, like http://registry:8081");
  }

  /** Without credentials or a final slash. */
  List<String> urls() {
    return urls;
  }

  Optional<String> authorization() {
    return credential("basic.auth.user.info")
        .or(() -> Optional.ofNullable(userInfo))
        .map(pair -> "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)))
        .or(() -> credential("bearer.auth.token").map(RegistrySettings::bearer));
  }

  private static String bearer(String token) {
    if (!token.strip().matches("\\p{Graph}+")) {
      throw new SetupException("bearer.auth.token may hold only visible ASCII characters");
    }
    return "Bearer " + token.strip();
  }

  private Optional<String> credential(String key) {
    return Optional.ofNullable(settings.getOrDefault(PREFIX + key, settings.get(key)));
  }

  /** Empty if the JVM's own trust and keys will do. */
  Optional<SSLContext> tls() {
    Optional<KeyStore> trusted = load("truststore");
    Optional<KeyStore> own = load("keystore");
    if (trusted.isEmpty() && own.isEmpty()) {
      return Optional.empty();
    }
    try {
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted.orElse(null));
      TrustManager[] trustManagers = trust.getTrustManagers();
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(
          own.orElse(null),
          ssl("key.password").or(() -> ssl("keystore.password")).orElse("").toCharArray());
      KeyManager[] keyManagers = keys.getKeyManagers();
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keyManagers, trustManagers, null);
      return Optional.of(context);
    } catch (GeneralSecurityException e) {
      throw new SetupException(
          "cannot set up TLS for the schema registry: " + SetupException.causeOf(e), e);
    }
  }

  private Optional<KeyStore> load(String store) {
    return ssl(store + ".location").map(location -> load(store, Path.of(location)));
  }

  private KeyStore load(String store, Path file) {
    String type = ssl(store + ".type").orElse(KeyStore.getDefaultType());
    try (InputStream in = Files.newInputStream(file)) {
      if (type.equalsIgnoreCase("PEM") && store.equals("truststore")) {
        return certificates(in);
      }
      KeyStore keys = KeyStore.getInstance(type);
      keys.load(in, ssl(store + ".password").map(String::toCharArray).orElse(null));
      return keys;
    } catch (IOException | GeneralSecurityException e) {
      String cause = e instanceof NoSuchFileException ? "no such file" : SetupException.causeOf(e);
      throw new SetupException(
          "cannot read %sssl.%s.location %s: %s".formatted(PREFIX, store, file, cause), e);
    }
  }

  private static KeyStore certificates(InputStream pem)
      throws IOException, GeneralSecurityException {
    KeyStore keys = KeyStore.getInstance(KeyStore.getDefaultType());
    keys.load(null, null);
    for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
      keys.setCertificateEntry("certificate-" + keys.size(), each);
    }
    return keys;
  }

  private Optional<String> ssl(String key) {
    return Optional.ofNullable(settings.get(PREFIX + "ssl." + key));
  }
}
