package dev.berth.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.gateway.http.Route;
import dev.berth.gateway.testing.Answer;
import dev.berth.gateway.testing.Cluster;
import dev.berth.gateway.testing.Http;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.ResourceLock;

/** What each token may do. */
@Timeout(120)
@ResourceLock(Cluster.LOCK)
class RolesTest {
  private static final String POOL = "roles";
  private static final Http ANA = Cluster.as("ana", POOL);
  private static final Http BO = Cluster.as("bo", POOL);
  private static final Http VIEWER = Cluster.as("vi", POOL);
  private static final Http ADMIN = Cluster.as("root", POOL);
  private static final String ANAS = "{'name': 'anas', 'command': 'run'}";

  @BeforeAll
  static void submit() {
    Cluster.newPool(POOL);
    ANA.post("jobs", ANAS).ok();
  }

  private static Answer call(Http http, Route route) {
    String path =
        route
            .path()
            .replace("{pool}", POOL)
            .replace("{name}", "anas")
            .replace("{action}", "cancel");
    return http.call(route.method(), path, route.method().equals("GET") ? "" : ANAS);
  }

  @Test
  void allButTwoRoutesNeedAKnownToken() {
    Http nobody = new Http(Cluster.GUARDED.url()).with("Berth-User", "root");
    Http stranger = nobody.with("Authorization", "Bearer " + Cluster.token("stranger"));
    for (Route route : Cluster.GUARDED.routes()) {
      if (!List.of("/healthz", "/openapi.json").contains(route.path())) {
        call(nobody, route).refused(401, "unauthorized");
        Answer answer = call(stranger, route);
        assertThat(answer.refused(401, "unauthorized")).doesNotContain("stranger");
        assertThat(answer.header("WWW-Authenticate")).isEqualTo("Bearer");
      }
    }
    nobody.json("/healthz");
  }

  @Test
  void aViewerReadsAndWritesNothing() {
    for (Route route : Cluster.GUARDED.routes()) {
      if (!route.method().equals("GET")) {
        call(VIEWER, route).refused(403, "forbidden");
      }
    }
    VIEWER.json("jobs/anas");
    VIEWER.json("jobs/anas/why");
    VIEWER.get("jobs/anas/logs").refused(403, "forbidden");
  }

  @Test
  void aUserCannotTouchAnothersJobOrThePool() {
    for (String query : List.of("", "force=true", "dryRun=true")) {
      BO.post("jobs/anas/cancel?" + query).refused(403, "forbidden");
      BO.put("jobs/anas?" + query, ANAS).refused(403, "forbidden");
      BO.post("jobs?update=true&" + query, ANAS).refused(403, "forbidden");
    }
    BO.with("Berth-User", "ana").post("jobs/anas/cancel").refused(403, "forbidden");
    // A job that the gateway has not seen yet is guarded by the scheduler, unless forced.
    BO.post("jobs/unseen/cancel?force=true").refused(403, "forbidden");
    BO.post("jobs", "{'user': 'ana', 'command': 'run'}").refused(403, "forbidden");
    BO.get("jobs/anas/logs").refused(403, "forbidden");
    BO.post("nodes/n1/drain").refused(403, "forbidden");
    BO.put("/v1/pools/" + POOL, "{}").refused(403, "forbidden");
    assertThat(ANA.json("jobs/anas").path("endedMs").isNull()).isTrue();
  }

  @Test
  void anAdminActsForOthers() {
    ADMIN.post("jobs", "{'name': 'bos', 'user': 'bo', 'command': 'run'}").ok();
    BO.post("jobs/bos/hold").ok();
    assertThat(ADMIN.get("jobs/bos/logs").status()).isEqualTo(200);
    ADMIN.post("jobs/bos/cancel").refused(409, "conflict");
    ADMIN.post("jobs/bos/cancel?force=true").ok();
  }

  @Test
  void usersDoNotShareRequestIds() {
    String job = "{'command': 'exit 0'}";
    JsonNode anas = ANA.with("Idempotency-Key", "same").post("jobs", job).ok();
    for (String key : List.of("same", anas.path("requestId").asText())) {
      JsonNode bos = BO.with("Idempotency-Key", key).post("jobs", job).ok();
      assertThat(BO.json("jobs/" + bos.path("job").asText()).path("user").asText()).isEqualTo("bo");
    }
  }

  @Test
  void reusingANameGivesNoAccessToEarlierOutput() {
    String job = "{'name': 'reused', 'command': 'exit 1', 'env': {'OUTPUT': '%s'}}";
    String logs = "jobs/reused/logs?format=text&follow=true";
    long first = ANA.post("jobs", job.formatted("private")).ok().path("jobId").asLong();
    assertThat(ANA.get(logs).text()).isEqualTo("private");
    BO.post("jobs/reused/retry").refused(403, "forbidden");

    BO.post("jobs?update=true", job.formatted("own")).ok();
    assertThat(BO.get(logs).text()).isEqualTo("own");
    BO.get(logs + "&jobId=" + first).refused(404, "unknown-job");
    ANA.get(logs).refused(403, "forbidden");
  }
}
