package dev.berth.schemas.registry;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** The stores that the {@code schema.registry.ssl.*} keys name. */
final class RegistryTls {
  private static final String PREFIX = RegistrySettings.PREFIX;

  private final Map<String, String> settings;

  RegistryTls(Map<String, String> settings) {
    this.settings = settings;
  }

  /** Empty if the JVM's own trust and keys will do. */
  Optional<SSLContext> context() {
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
