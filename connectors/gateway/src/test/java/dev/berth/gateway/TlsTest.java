package dev.berth.gateway;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.gateway.testing.Staged;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsTest {
  private static final String PASSWORD = "only-for-this-test";

  @TempDir static Path directory;
  private static KeyStore store;
  private static Path certificate;
  private static Path key;

  @BeforeAll
  static void makeCertificate() throws Exception {
    makeCertificate("EC");
  }

  private static void makeCertificate(String algorithm) throws Exception {
    Path file = directory.resolve("store.p12");
    Files.deleteIfExists(file);
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                algorithm,
                "-alias",
                "gateway",
                "-dname",
                "CN=gateway",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                file.toString(),
                "-storepass",
                PASSWORD)
            .start();
    assertThat(keytool.waitFor()).isZero();
    store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    certificate = pem("cert.pem", "CERTIFICATE", store.getCertificate("gateway").getEncoded());
    key =
        pem("key.pem", "PRIVATE KEY", store.getKey("gateway", PASSWORD.toCharArray()).getEncoded());
  }

  private static Path pem(String name, String kind, byte[] content) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(content);
    return Files.writeString(
        directory.resolve(name),
        "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(kind, body, kind));
  }

  @ParameterizedTest
  @CsvSource({"EC, PRIVATE KEY", "RSA, RSA PRIVATE KEY", "EC, EC PRIVATE KEY"})
  void servesTls(String algorithm, String kind) throws Exception {
    makeCertificate(algorithm);
    if (!kind.equals("PRIVATE KEY")) {
      PrivateKeyInfo info =
          PrivateKeyInfo.getInstance(store.getKey("gateway", PASSWORD.toCharArray()).getEncoded());
      ASN1Encodable bare = info.parsePrivateKey();
      if (algorithm.equals("EC")) {
        // As OpenSSL writes it: the curve is named inside the key, and in a block before it.
        ASN1Encodable curve = info.getPrivateKeyAlgorithm().getParameters();
        bare = new ECPrivateKey(512, ECPrivateKey.getInstance(bare).getKey(), curve);
        Files.move(
            pem("curve.pem", "EC PARAMETERS", curve.toASN1Primitive().getEncoded()),
            key,
            REPLACE_EXISTING);
      } else {
        Files.writeString(key, "");
      }
      Files.write(
          key,
          Files.readAllBytes(pem("bare.pem", kind, bare.toASN1Primitive().getEncoded())),
          APPEND);
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    try (Gateway gateway = Gateway.start(Staged.settings().withTls(certificate, key))) {
      assertThat(gateway.url()).startsWith("https://127.0.0.1:");
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(gateway.url() + "/v1/whoami")).build();
      HttpClient client = HttpClient.newBuilder().sslContext(context).build();
      assertThat(client.send(request, HttpResponse.BodyHandlers.ofString()).body())
          .contains("admin");
    }
  }

  @Test
  void saysWhatIsWrongWithTheFiles() throws Exception {
    byte[] otherKey =
        KeyPairGenerator.getInstance("EC").generateKeyPair().getPrivate().getEncoded();
    assertRefused(certificate, pem("other.pem", "PRIVATE KEY", otherKey), "matching pair");
    assertRefused(certificate, pem("cut.pem", "EC PRIVATE KEY", new byte[] {48}), "content");
    assertRefused(certificate, certificate, "no PEM key without a password");
    assertRefused(certificate, directory.resolve("absent.pem"), "cannot read the key file");
    assertRefused(key, key, "BEGIN CERTIFICATE");
  }

  private static void assertRefused(Path certificateFile, Path keyFile, String cause) {
    assertThatThrownBy(() -> Gateway.start(Staged.settings().withTls(certificateFile, keyFile)))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(cause);
  }
}
