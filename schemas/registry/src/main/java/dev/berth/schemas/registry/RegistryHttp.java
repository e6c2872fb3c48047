package dev.berth.schemas.registry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.registry.RegistryRequest.Answer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Takes a request to each of the registry's URLs in turn, and sorts out their answers. */
final class RegistryHttp {
  /** No such subject, version or schema, and a subject or version that was deleted. */
  private static final Set<Integer> NONE = Set.of(40401, 40402, 40403, 40404, 40406);

  /** For this long, a URL that has failed is not asked to confirm another's "none". */
  private static final long SHUNNED_NS = TimeUnit.SECONDS.toNanos(30);

  /** The cause of a failure that asking again at once would not mend: a 4xx but 408 and 429. */
  static final class Refused extends Exception {
    private static final long serialVersionUID = 1;

    Refused(String message) {
      super(message, null, false, false);
    }
  }

  private final List<RegistryUrl> urls;
  private final Map<RegistryUrl, Map<String, String>> credentials = new LinkedHashMap<>();
  private final Map<RegistryUrl, Long> failedAtNs = new ConcurrentHashMap<>();
  private final RetryPolicy backoff;
  private final RegistryRequest exchange;

  /** The URL that answered last, which is asked first. */
  private volatile int favourite;

  RegistryHttp(String addresses, Map<String, String> given) {
    RegistrySettings settings = new RegistrySettings(given);
    urls =
        Arrays.stream(addresses.split(",", -1)).map(String::strip).map(RegistryUrl::parse).toList();
    Optional<String> shared = urls.stream().flatMap(url -> url.userInfo().stream()).findFirst();
    urls.forEach(
        url -> credentials.put(url, settings.credentials(url.userInfo().or(() -> shared))));
    backoff = settings.backoff();
    exchange =
        new RegistryRequest(
            to -> listed(to).map(credentials::get).orElse(Map.of()),
            new RegistryTls(given).context().map(SSLContext::getSocketFactory).orElse(null));
  }

  private Optional<RegistryUrl> listed(URL target) {
    return urls.stream().filter(url -> url.vouchesFor(target)).findFirst();
  }

  /** Empty if the registry itself says that there is none. */
  Optional<JsonNode> get(String path) {
    return send(path, null);
  }

  Optional<JsonNode> post(String path, JsonNode body) {
    return send(path, body);
  }

  private Optional<JsonNode> send(String path, @Nullable JsonNode body) {
    boolean none = false;
    SetupException failure = null;
    int first = favourite;
    for (int turn = 0; turn < urls.size(); turn++) {
      int index = (first + turn) % urls.size();
      RegistryUrl url = urls.get(index);
      Long failedNs = failedAtNs.get(url);
      if (none && failedNs != null && System.nanoTime() - failedNs < SHUNNED_NS) {
        continue;
      }
      try {
        Optional<JsonNode> found = interpret(url, path, persist(url + path, body));
        failedAtNs.remove(url);
        favourite = index;
        if (found.isPresent()) {
          return found;
        }
        // Another may be ahead of this one, and have a schema that was just registered.
        none = true;
      } catch (IOException e) {
        failedAtNs.put(url, System.nanoTime());
        failure = graver(failure, unreachable(url, describe(e), e));
      } catch (SetupException e) {
        failure = graver(failure, e);
      }
    }
    if (none || failure == null) {
      return Optional.empty();
    }
    throw failure;
  }

  /** A refusal says more than silence does. */
  private static SetupException graver(@Nullable SetupException earlier, SetupException later) {
    return earlier == null || earlier instanceof UnreachableException ? later : earlier;
  }

  /** Repeats a request while the server is busy, or drops the connection. */
  private Answer persist(String address, @Nullable JsonNode body) throws IOException {
    for (int retries = 0; ; retries++) {
      try {
        Answer answer = exchange.send(address, body);
        int status = answer.status();
        if (status >= 500 || status == 408 || status == 429) {
          throw new IOException(describe(answer));
        }
        return answer;
      } catch (ConnectException
          | UnknownHostException
          | SocketTimeoutException
          | SSLException
          | ProtocolException e) {
        // These seldom pass within seconds, and another URL or the copy can answer now.
        throw e;
      } catch (IOException e) {
        if (retries >= backoff.retries()) {
          throw e;
        }
      }
      try {
        Thread.sleep(backoff.waitMs(retries));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted");
      }
    }
  }

  private Optional<JsonNode> interpret(RegistryUrl url, String path, Answer answer) {
    int status = answer.status();
    if (status / 100 == 2) {
      if (!answer.body().isContainerNode()) {
        throw unreachable(url, "HTTP " + status + " with a body that is not a registry's", null);
      }
      return Optional.of(answer.body());
    }
    if (status == 404 && NONE.contains(answer.body().path("error_code").asInt())) {
      return Optional.empty();
    }
    String detail = describe(answer);
    Refused cause = new Refused(detail);
    if (status == 404) {
      // So answers a proxy whose registry is away.
      throw unreachable(url, detail + " for " + path + ", without a registry's error code", cause);
    }
    String advice = "";
    if (listed(answer.from()).isEmpty()) {
      advice =
          "; it redirected to %s, which gets no credentials unless it is among the registry's URLs"
              .formatted(RegistryUrl.originOf(answer.from()));
    } else if (status == 401 || status == 403) {
      advice = "; check basic.auth.user.info or bearer.auth.token, and that user's rights";
    }
    throw new SetupException(
        "the schema registry at %s %s %s (%s)%s"
            .formatted(
                url, status == 401 || status == 403 ? "denied" : "refused", path, detail, advice),
        cause);
  }

  private static String describe(Answer answer) {
    String said = answer.body().path("message").asText().replaceAll("\\p{Cc}", " ");
    return "HTTP %d%s%.300s".formatted(answer.status(), said.isEmpty() ? "" : ": ", said);
  }

  private static String describe(IOException failure) {
    if (failure instanceof UnknownHostException) {
      return "unknown host";
    }
    return failure instanceof SocketTimeoutException
        ? "no answer in time"
        : SetupException.causeOf(failure);
  }

  private UnreachableException unreachable(
      RegistryUrl last, String detail, @Nullable Throwable cause) {
    return new UnreachableException(
        "cannot reach the schema registry at %s (%s%s); check the URL and that it is running"
            .formatted(this, urls.size() == 1 ? "" : last + ": ", detail),
        cause);
  }

  @Override
  public String toString() {
    return urls.stream().map(RegistryUrl::toString).collect(Collectors.joining(","));
  }
}
