package dev.berth.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.terminal.Background;
import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Result;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Takes examples/service.yaml through a canary, an update and a broken version. */
class ServiceTest {
  private final Dev dev = Dev.shared();

  @Test
  void twoOfThreeInstancesAnswerThroughout() throws IOException {
    assumeTrue(Berth.isInstalled("python3"), "the example service needs python3");
    String first = Files.readString(Berth.ROOT.resolve("examples/service.yaml"));
    String second = first.replace("GREETING: hello", "GREETING: howdy");
    assertThat(apply(first).succeeds().out()).contains("3 running (3 healthy)");
    AtomicBoolean finished = new AtomicBoolean();
    CompletableFuture<List<Integer>> polls = Background.supply(() -> pollUntil(finished));
    try {
      assertThat(dev.berth().reading(second).run("plan", "-").succeeds().out())
          .contains("change instances 0-2", "env");
      apply(second, "--only=0").succeeds();
      assertThat(greetings()).containsExactly("howdy", "hello", "hello");

      assertThat(apply(second).succeeds().err()).contains("2 of 2 instances");
      assertThat(greetings()).containsExactly("howdy", "howdy", "howdy");

      Result broken = apply(second.replace("http.server", "no_such_module")).exits(1);
      assertThat(broken.err()).contains("rolled-back", "No module named no_such_module");
      assertThat(greetings()).containsExactly("howdy", "howdy", "howdy");
      assertThat(dev.berth().run("status", "web").succeeds().out())
          .containsPattern("2 +running +local +127.0.0.1 +http=\\d+ +- +\\d +healthy");
    } finally {
      finished.set(true);
      polls.join();
      dev.berth().run("cancel", "web").succeeds();
    }
    assertThat(polls.join()).contains(2, 3).allMatch(answering -> answering >= 2);
  }

  private Result apply(String file, String... flags) {
    List<String> args = new ArrayList<>(List.of("apply", "-", "--wait"));
    args.addAll(List.of(flags));
    return dev.berth().reading(file).run(args.toArray(String[]::new));
  }

  /** A poll is dropped if ports changed during it, since it then asked at old ones. */
  private List<Integer> pollUntil(AtomicBoolean finished) {
    List<Integer> counts = new ArrayList<>();
    while (!finished.get()) {
      JsonNode tasks = tasks();
      int answering = greetings(tasks).size();
      if (tasks.equals(tasks())) {
        counts.add(answering);
      }
      Background.pause(50);
    }
    return counts;
  }

  private JsonNode tasks() {
    return dev.get("default", "jobs", "web", "tasks").get("tasks");
  }

  private List<String> greetings() {
    return greetings(tasks());
  }

  private static List<String> greetings(JsonNode tasks) {
    return tasks
        .valueStream()
        .map(task -> task.at("/ports/http"))
        .filter(JsonNode::isNumber)
        .map(port -> greeting(port.asInt()))
        .filter(greeting -> !greeting.isEmpty())
        .toList();
  }

  private static String greeting(int port) {
    try (InputStream page = URI.create("http://127.0.0.1:" + port + "/").toURL().openStream()) {
      return new String(page.readAllBytes(), UTF_8).split(" ", 2)[0];
    } catch (IOException e) {
      return "";
    }
  }
}
