package dev.berth.gateway.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.util.encoders.DecoderException;

/** Makes a TLS context from the two PEM files that certificate authorities hand out. */
public final class ServerCertificate {
  private ServerCertificate() {}

  public static SSLContext serverContext(Path certificateFile, Path keyFile) {
    Certificate[] chain = readChain(certificateFile);
    try {
      PrivateKey key =
          KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(readKey(keyFile)));
      checkPair(key, chain[0]);
      char[] noPassword = {};
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("gateway", key, noPassword, chain);
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, noPassword);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw new SetupException(
          "%s is not the key of the first certificate in %s; give the matching pair"
              .formatted(keyFile, certificateFile));
    }
  }

  /** Otherwise a wrong key would show only as failed handshakes. */
  private static void checkPair(PrivateKey key, Certificate certificate)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    if (!signature.verify(signed)) {
      throw new GeneralSecurityException("the key does not match");
    }
  }

  private static Certificate[] readChain(Path file) {
    String advice = "; give a readable PEM file that has BEGIN CERTIFICATE";
    try (InputStream in = Files.newInputStream(file)) {
      Certificate[] chain =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(in)
              .toArray(Certificate[]::new);
      if (chain.length == 0) {
        throw new SetupException(file + " has no certificate" + advice);
      }
      return chain;
    } catch (IOException | GeneralSecurityException e) {
      throw new SetupException("cannot read a certificate from " + file + advice);
    }
  }

  /** The file may have other blocks before the key, such as a curve's parameters. */
  private static byte[] readKey(Path file) {
    try (PEMParser blocks = new PEMParser(Files.newBufferedReader(file, ISO_8859_1))) {
      for (Object block = blocks.readObject(); block != null; block = blocks.readObject()) {
        if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
            instanceof PrivateKeyInfo key) {
          return key.getEncoded();
        }
      }
    } catch (IOException | DecoderException e) {
      throw new SetupException(
          "cannot read the key file " + file + "; check its path, owner and content");
    }
    throw new SetupException(
        file + " has no PEM key without a password; decrypt it with: openssl pkey -in " + file);
  }
}
