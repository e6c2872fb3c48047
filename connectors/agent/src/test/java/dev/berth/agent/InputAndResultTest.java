package dev.berth.agent;

import static dev.berth.agent.TestNode.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputAndResultTest extends OnNode {
  private TaskReport end(TaskSpec.Builder task) {
    return node.awaitEnd(node.place(task));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anyBytesComeOnStdinAndLeaveInTheResult(boolean asAnother) throws IOException {
    if (asAnother) {
      node.admitOthers();
    }
    node.start(settings -> settings.runAs(asAnother ? "nobody" : null));
    byte[] input = new byte[Limits.INPUT_BYTES];
    new Random(1).nextBytes(input);

    long attempt =
        node.place(
            shell("tail -c 65536 /dev/stdin >part && mv part \"$BERTH_RESULT\"")
                .setInput(ByteBuffer.wrap(input)));

    assertThat(node.awaitEnd(attempt).getResult())
        .isEqualTo(ByteBuffer.wrap(input, 65_536, 65_536));
    assertThat(node.attempt(attempt).resolve("input")).doesNotExist();
    assertThat(Files.getPosixFilePermissions(node.attempt(attempt).resolve("result")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    assertThat(end(shell("cat")).getResult()).isNull();
  }

  @Test
  void aResultThatIsTooLargeOrNoPlainFileFailsItsTask() {
    node.start();

    assertThat(end(shell("head -c 65537 /dev/zero >$BERTH_RESULT")))
        .returns(Outcome.BAD_RESULT, TaskReport::getOutcome)
        .returns("left a result of 65,537 bytes, and the limit is 64 KiB", TaskReport::getMessage);
    for (String make : List.of("ln -s ../attempt.json", "mkfifo", "mkdir")) {
      assertThat(end(shell(make + " $BERTH_RESULT")))
          .returns(Outcome.BAD_RESULT, TaskReport::getOutcome)
          .returns(null, TaskReport::getResult);
    }
    assertThat(end(shell("mkdir $BERTH_RESULT; exit 3")))
        .returns(Outcome.EXITED, TaskReport::getOutcome)
        .returns(3, TaskReport::getExitCode);
  }

  @Test
  void theNextAgentRepeatsEveryResultThoughNoHeartbeatHoldsThemAll() {
    node.start();
    List<Long> attempts =
        Stream.generate(() -> node.place(shell("head -c 65536 /dev/zero >$BERTH_RESULT")))
            .limit(6)
            .toList();
    attempts.forEach(node::awaitEnd);
    node.closeAgent();
    int before = node.heartbeats().size();
    node.start();

    node.until(
        () ->
            node.heartbeats().stream()
                .skip(before)
                .flatMap(heartbeat -> heartbeat.getReports().stream())
                .filter(report -> report.getResult() != null)
                .map(TaskReport::getAttemptId)
                .toList()
                .containsAll(attempts));
    assertThat(node.heartbeats())
        .allMatch(
            heartbeat ->
                heartbeat.getReports().stream().filter(report -> report.getResult() != null).count()
                    <= 3);
  }
}
