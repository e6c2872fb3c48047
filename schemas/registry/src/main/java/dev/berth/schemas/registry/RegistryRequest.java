package dev.berth.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.MalformedURLException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Makes one request, and follows its redirects with the same method and body. */
final class RegistryRequest {
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int CONNECT_TIMEOUT_MS = 5_000;
  private static final int ANSWER_TIMEOUT_MS = 15_000;
  private static final int MAX_BYTES = 16 << 20;
  private static final int MAX_REDIRECTS = 5;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The body is a missing node unless it is JSON. */
  record Answer(URL from, int status, JsonNode body) {}

  private final Function<URL, Map<String, String>> credentials;
  private final @Nullable SSLSocketFactory tls;

  RegistryRequest(Function<URL, Map<String, String>> credentials, @Nullable SSLSocketFactory tls) {
    this.credentials = credentials;
    this.tls = tls;
  }

  /** A POST if there is a body, and otherwise a GET. */
  Answer send(String address, @Nullable JsonNode body) throws IOException {
    URL url = new URL(address);
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      HttpURLConnection http = open(url);
      try {
        Answer answer = ask(http, body);
        String location = http.getHeaderField("Location");
        if (!REDIRECTS.contains(answer.status()) || location == null) {
          return answer;
        }
        url = follow(url, location);
      } catch (IOException e) {
        http.disconnect();
        throw e;
      }
    }
    throw new ProtocolException("it redirects more than " + MAX_REDIRECTS + " times");
  }

  private static URL follow(URL from, String location) throws ProtocolException {
    try {
      URL to = new URL(from, location);
      if ((to.getProtocol().equals("https") || to.getProtocol().equals(from.getProtocol()))
          && to.getPort() <= 65535) {
        return to;
      }
    } catch (MalformedURLException e) {
      // Its message quotes the location, which may hold a secret.
    }
    throw new ProtocolException("it redirects to an address that is malformed or less secure");
  }

  private HttpURLConnection open(URL url) throws IOException {
    HttpURLConnection http = (HttpURLConnection) url.openConnection();
    if (tls != null && http instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(tls);
    }
    http.setConnectTimeout(CONNECT_TIMEOUT_MS);
    http.setReadTimeout(ANSWER_TIMEOUT_MS);
    // The JDK would turn a POST into a GET, and take our own headers to any host.
    http.setInstanceFollowRedirects(false);
    http.setUseCaches(false);
    http.setRequestProperty("Accept", MEDIA_TYPE + ", application/json");
    http.setRequestProperty("Content-Type", MEDIA_TYPE);
    credentials.apply(url).forEach(http::setRequestProperty);
    return http;
  }

  private static Answer ask(HttpURLConnection http, @Nullable JsonNode body) throws IOException {
    if (body != null) {
      http.setDoOutput(true);
      try (OutputStream out = http.getOutputStream()) {
        out.write(body.toString().getBytes(UTF_8));
      }
    }
    int status = http.getResponseCode();
    try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
      byte[] bytes = in == null ? new byte[0] : read(in);
      if (in != null && bytes.length < http.getContentLengthLong()) {
        throw new IOException("its answer was cut short");
      }
      return new Answer(http.getURL(), status, parse(bytes));
    }
  }

  /** The socket's own timeout starts again with each byte. */
  private static byte[] read(InputStream in) throws IOException {
    long deadlineNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(ANSWER_TIMEOUT_MS);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    byte[] buffer = new byte[8192];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      bytes.write(buffer, 0, count);
      if (System.nanoTime() - deadlineNs > 0) {
        throw new SocketTimeoutException();
      }
      if (bytes.size() > MAX_BYTES) {
        throw new ProtocolException("its answer is longer than 16 MiB");
      }
    }
    return bytes.toByteArray();
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }
}
