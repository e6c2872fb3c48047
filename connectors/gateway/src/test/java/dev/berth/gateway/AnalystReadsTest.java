package dev.berth.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.gateway.testing.Answer;
import dev.berth.gateway.testing.Cluster;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Staged;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

@ResourceLock(Cluster.LOCK)
class AnalystReadsTest {
  @Test
  void aViewerPagesThroughEndedJobsAndReadsTheReportButNoSecret() {
    Http ana = Cluster.newPool("past");
    for (String name : List.of("one", "two", "one")) {
      ana.post(
              "jobs",
              "{'name': '%s', 'command': 'work', 'constraints': ['zone = none'], 'onUnsatisfiable': 'wait', 'labels': {'team': 'a'}, 'env': {'KEY': 'sesame'}}"
                  .formatted(name))
          .ok();
      ana.post("jobs/" + name + "/cancel").ok();
    }
    Http viewer = Cluster.as("vi", "past");

    JsonNode first =
        Staged.soon()
            .until(
                () -> Answer.parse(viewer.get("history?limit=2&since=1h&label=team%3Da").text()),
                page -> page.path("total").asInt() == 3);
    JsonNode second = viewer.json("history?limit=2&cursor=" + first.path("next").asText());
    JsonNode report = viewer.json("report?byLabel=team");

    assertThat(Answer.column(first.path("jobs"), "name")).containsExactly("one", "two");
    assertThat(Answer.column(second.path("jobs"), "jobId")).containsExactly("1");
    assertThat(second.has("next")).isFalse();
    assertThat(first.toString()).contains("work").doesNotContain("sesame");
    assertThat(Answer.column(report.path("rows"), "name"))
        .containsExactly("past", "default", "ana", "team=a");
    Http nobody = new Http(Cluster.GUARDED.url()).in("past");
    nobody.get("history").refused(401, "unauthorized");
    nobody.get("report").refused(401, "unauthorized");
  }

  @Test
  void badInputIsNamed() {
    Http http = Cluster.newPool("past-bad");

    assertThat(http.get("history?state=running").refused(400, "invalid")).contains("berth status");
    assertThat(http.get("history?cursor=x").refused(400, "invalid")).contains("cursor");
    assertThat(http.get("history?since=soon").refused(400, "invalid")).contains("like 7d");
    assertThat(http.get("report?since=1h&until=2h").refused(400, "invalid")).contains("window");
    assertThat(http.get("report?rank=").refused(400, "invalid")).contains("resource");
    assertThat(http.get("report?jobs=1001").refused(400, "invalid")).contains("1000 jobs");
    http.in("nowhere").get("history").refused(404, "unknown-pool");
  }
}
