package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeNode;
import dev.berth.avro.Command;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeAction;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Reply;
import org.junit.jupiter.api.Test;

class RequestsTest {
  private final Bench bench = new Bench();

  @Test
  void aRepeatGetsTheFirstAnswerAndWritesNothingElse() {
    Command.Builder command = bench.applying("{command: work, env: {A: a, B: b}}");
    Reply first = bench.send(command);
    int writes = bench.state.writes + bench.requests.writes;
    int events = bench.events.size();

    assertThat(bench.send(command)).isEqualTo(first);
    assertThat(bench.state.writes + bench.requests.writes).isEqualTo(writes);
    assertThat(bench.events).hasSize(events);
    assertThat(bench.engine.jobNames()).containsExactly("job-1");
  }

  @Test
  void aRequestIdIsFreeForAnotherCommandAfterAnHour() {
    bench.send(bench.applying("{command: work}").setRequestId("a"));
    bench.nowMs += 3_600_001;

    assertThat(bench.send(bench.applying("{command: other}").setRequestId("a")).getJob())
        .isEqualTo("job-2");
  }

  @Test
  void anIdThatIsUsedAgainKeepsItsNewAnswerWhenTheOldOneGoes() {
    bench.send(bench.applying("{command: work}").setRequestId("a"));
    Command.Builder command = bench.applying("{command: other}").setRequestId("a");
    bench.nowMs += 1_800_000;
    bench.apply("{command: work}");
    bench.nowMs += 1_800_001;
    Reply second = bench.send(command);

    assertThat(bench.requests.entries).hasSize(2);
    assertThat(bench.send(command)).isEqualTo(second);
    bench.open();
    assertThat(bench.send(command)).isEqualTo(second);
  }

  @Test
  void aRepeatBeforeTheSaveIsKnownToo() {
    Command command = bench.applying("{command: work}").build();
    for (int i = 0; i < 100; i++) {
      bench.engine.apply(withId(command, "id" + i / 2), bench.nowMs);
    }
    bench.engine.apply(withId(command, "id0"), bench.nowMs);

    assertThat(bench.engine.jobNames()).hasSize(50);
  }

  @Test
  void onlyTheLatestTwoHundredThousandRequestsAreKept() {
    Command refused =
        bench.command().setChangeNode(new ChangeNode("none", NodeAction.DRAIN, null)).build();
    for (int i = 0; i < 201_000; i++) {
      bench.engine.apply(withId(refused, "id" + i), bench.nowMs);
      bench.events.clear();
      bench.replies.clear();
      bench.rejections.clear();
    }
    bench.engine.save();
    bench.open();

    assertThat(bench.requests.entries).hasSizeBetween(200_000 / 32, 200_000 / 32 + 2);
    assertThat(
            bench
                .send(bench.applying("{command: work}").setRequestId("id1000"))
                .getRejection()
                .getCode())
        .isEqualTo(RejectionCode.CONFLICT);
    assertThat(bench.send(bench.applying("{command: work}").setRequestId("id999")).getJob())
        .isEqualTo("job-1");
  }

  @Test
  void aPageOfTheLongestAnswersFitsInAKafkaRecord() {
    String wide = "\u4e16";
    Command command = bench.applying("{command: work}").build();
    command.getSubmit().getJob().setName(wide.repeat(10_000));
    command.getSubmit().getJob().setQueue(wide.repeat(10_000));
    for (int i = 100; i < 200; i++) {
      bench.engine.apply(withId(command, wide.repeat(197) + i), bench.nowMs);
    }

    assertThat(bench.requests.entries.values())
        .isNotEmpty()
        .allMatch(page -> page.length < 900_000);
  }

  private static Command withId(Command command, String requestId) {
    command.setRequestId(requestId);
    return command;
  }

  @Test
  void aRefusedCommandChangesNoJob() {
    bench.apply("{name: web, type: service, instances: 2, command: v1}");
    byte[] before = bench.state.get("job/1");

    Reply reply = bench.apply("{name: web, type: service, queue: other, command: v2}");

    assertThat(reply.getRejection().getMessage()).contains("queue", "from default to other");
    assertThat(bench.state.get("job/1")).isEqualTo(before);
    assertThat(bench.state.entries.keySet()).filteredOn(key -> key.startsWith("spec/")).hasSize(1);
  }

  @Test
  void anotherUsersJobChangesOnlyByForce() {
    bench.apply("{name: a, command: work}");

    Reply refused = bench.send(bench.changing("a", Action.CANCEL, null).setCaller("bo"));
    Reply forced =
        bench.send(bench.changing("a", Action.CANCEL, null).setCaller("bo").setForce(true));

    assertThat(refused.getRejection().getCode()).isEqualTo(RejectionCode.CONFLICT);
    assertThat(forced.getRejection()).isNull();
    assertThat(bench.engine.job("a").getState()).isEqualTo(JobState.CANCELLED);
  }

  @Test
  void aHeldChangeSurvivesARebuild() {
    assertThat(bench.send(bench.changing("a", Action.HOLD, null))).isNull();
    bench.open();
    bench.apply("{name: a, command: work}");

    assertThat(bench.engine.job("a").getHeld()).isTrue();
    assertThat(bench.state.entries.keySet()).noneMatch(key -> key.startsWith("early/"));
  }

  @Test
  void aPoolThatDoesNotExistStoresNothing() {
    Bench other = new Bench("other");

    assertThat(other.apply("{command: work}").getRejection().getCode())
        .isEqualTo(RejectionCode.UNKNOWN_POOL);
    assertThat(other.state.writes + other.requests.writes).isZero();
    assertThat(other.configure("name: other").getRejection()).isNull();
    assertThat(other.apply("{command: work}").getRejection()).isNull();
  }

  @Test
  void aCommandOfNoKindIsInvalid() {
    assertThat(bench.send(bench.command()).getRejection().getCode())
        .isEqualTo(RejectionCode.INVALID);
  }

  @Test
  void eventsAndStatusLeaveOutTheValuesOfEnv() {
    bench.join("n1", 1);
    bench.apply("{name: web, type: service, command: serve, env: {TOKEN: first-hush}}");
    Reply plan =
        bench.send(
            bench
                .applying("{name: web, type: service, command: serve, env: {TOKEN: next-hush}}")
                .setDryRun(true));
    bench.apply("{name: web, type: service, command: serve, env: {TOKEN: next-hush}}");

    assertThat(bench.events + " " + bench.status + " " + plan)
        .contains("TOKEN")
        .doesNotContain("hush");
  }
}
