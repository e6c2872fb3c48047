package dev.berth.schemas.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.FieldChange;
import dev.berth.avro.JobSpec;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.Text;
import org.junit.jupiter.api.Test;

class SpecsTest {
  @Test
  void changesNameKeysAndHideEnvValues() {
    JobSpec before = job("{command: a, env: {KEY: old, SAME: x}, resources: {memory: 1Gi}}");
    JobSpec after = job("{command: [b, c], env: {KEY: new, SAME: x}, stopGrace: 90, gang: true}");

    assertThat(JobChanges.between(before, after))
        .containsExactly(
            new FieldChange("command", "a", "[b, c]"),
            new FieldChange("env.KEY", "(hidden)", "(hidden)"),
            new FieldChange("resources.memory", "1Gi", ""),
            new FieldChange("stopGrace", "10s", "1m30s"),
            new FieldChange("gang.min", "", "all"));
  }

  @Test
  void aDefaultWrittenOutIsNoChange() {
    assertThat(
            JobChanges.between(
                job("command: a"), job("{command: a, preemptible: true, update: {}}")))
        .isEmpty();
  }

  @Test
  void changesReachIntoRoles() {
    JobSpec before = job("{command: a, roles: [{name: w}]}");
    JobSpec after = job("{command: a, roles: [{name: w, instances: 2, env: {KEY: hush}}]}");

    assertThat(JobChanges.between(before, after))
        .containsExactly(
            new FieldChange("roles.w.instances", "1", "2"),
            new FieldChange("roles.w.env.KEY", "", "(hidden)"));
  }

  @Test
  void blanksEnvValuesInACopy() {
    for (String roles : new String[] {"[]", "[{name: w}]"}) {
      JobSpec job = job("{command: a, env: {KEY: hush}, roles: " + roles + "}");

      assertThat(Specs.blanked(Specs.taskOf(job, 0)))
          .isEqualTo(Specs.taskOf(job("{command: a, env: {KEY: ''}, roles: " + roles + "}"), 0));
      assertThat(Specs.hidden(job).toString()).contains(Specs.HIDDEN).doesNotContain("hush");
      assertThat(job.toString()).contains("hush");
    }
  }

  @Test
  void aCommandLineCanBePastedIntoAShell() {
    assertThat(Specs.commandLine(job("command: [echo, a b, \"it's\", '', -n]").getTask()))
        .isEqualTo("echo 'a b' 'it'\\''s' '' -n");
  }

  @Test
  void textIsCutAndCleanedForTerminals() {
    assertThat(Text.clip("abcdefgh", 7)).isEqualTo("abcd...");
    assertThat(Text.clip("abc😀defgh", 7)).isEqualTo("abc...");
    assertThat(Text.printable("a\033[2J\r\nb" + (char) 0x202e)).isEqualTo("a[2J b");
  }

  private static JobSpec job(String yaml) {
    return JobFile.from(new Source("job.yaml", yaml).document()).spec();
  }
}
