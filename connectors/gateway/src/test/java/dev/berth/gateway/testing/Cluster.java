package dev.berth.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.gateway.Gateway;
import dev.berth.gateway.GatewaySettings;
import dev.berth.kafka.Connection;
import dev.berth.streams.Scheduler;
import dev.berth.streams.SchedulerSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;

/**
 * A real scheduler with two gateways, one of which needs tokens. Each test has its own pool. The
 * users are ana and bo, vi who is a viewer, and root who is an admin.
 */
public final class Cluster {
  /** Test classes take turns, since some look at every pool. */
  public static final String LOCK = "cluster";

  public static final Connection CONNECTION = Staged.installation();

  private static final Path DATA = dataDirectory();
  private static final Scheduler SCHEDULER =
      Scheduler.start(CONNECTION, new SchedulerSettings(DATA, Outputs.PARTITIONS, 1, 0));

  public static final Nodes NODES = new Nodes(CONNECTION);
  public static final Gateway OPEN = Gateway.start(GatewaySettings.loopback(CONNECTION, 0));
  public static final Gateway GUARDED =
      Gateway.start(GatewaySettings.loopback(CONNECTION, 0).withTokens(tokensFile()));

  static {
    SCHEDULER.awaitReady(Http.PATIENCE);
  }

  private Cluster() {}

  public static String token(String user) {
    return "token-for-tests-of-" + user;
  }

  public static Http as(String user, String pool) {
    return new Http(GUARDED.url()).in(pool).with("Authorization", "Bearer " + token(user));
  }

  /** Makes a pool with the node n1 of 4 CPUs, and returns ana's client of the open gateway. */
  public static Http newPool(String pool) {
    Http http = new Http(OPEN.url()).in(pool).with("Berth-User", "ana");
    as("root", pool).put("/v1/pools/" + pool, "{'kind': 'pool', 'nodeTimeout': '10m'}").ok();
    NODES.join(pool, "n1", Map.of("cpu", 4_000L), Map.of());
    Staged.soon().until(() -> http.get("nodes/n1").status() == 200);
    return http;
  }

  /** Waits until a field of a job has a value, and returns the job. */
  public static JsonNode awaitJob(Http http, String job, String field, Object value) {
    return Staged.soon()
        .until(
            () -> http.json("jobs/" + job), view -> view.path(field).asText().equals("" + value));
  }

  private static Path dataDirectory() {
    try {
      Path target = Files.createDirectories(Path.of("target", "clusters"));
      return Files.createTempDirectory(target, "scheduler");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As a Windows editor would save it. */
  private static Path tokensFile() {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(token("bo").getBytes(UTF_8));
      return Files.writeString(
          DATA.resolve("tokens"),
          String.join(
              "\r\n",
              "\uFEFF# user, role, token",
              "ana  user    " + token("ana"),
              "bo   user    sha256:" + HexFormat.of().formatHex(digest),
              "vi   viewer  " + token("vi") + "  # the wall display",
              "root\tadmin\t" + token("root")));
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
