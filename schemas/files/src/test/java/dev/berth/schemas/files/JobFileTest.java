package dev.berth.schemas.files;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.avro.Condition;
import dev.berth.avro.CronSpec;
import dev.berth.avro.GangSpec;
import dev.berth.avro.GangStyle;
import dev.berth.avro.HealthCheck;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.OnUnsatisfiable;
import dev.berth.avro.Overlap;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.UpdatePolicy;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobFileTest {
  private final List<SpecFile> samples = SpecFile.readAll(Samples.source("files/jobs.yaml"));

  @Test
  void readsEveryKeyOfABatchJobAndRolesInherit() {
    TaskSpec shared =
        TaskSpec.newBuilder()
            .setWorkdir("/data/project")
            .setMaxPer(Map.of("rack", 2))
            .setTimeLimitMs(7_200_000L)
            .setStopGraceMs(30_000)
            .setOnDisconnect(OnDisconnect.STOP)
            .build();
    TaskSpec worker =
        TaskSpec.newBuilder(shared)
            .setCommand("python train.py")
            .setEnv(Map.of("MODE", "slow", "SEED", "7"))
            .setResources(Map.of("cpu", 2000L, "memory", 3L << 29, "gpu", 1000L))
            .setConstraints(List.of("zone in (a, b)", "disk != hdd"))
            .build();
    TaskSpec chief =
        TaskSpec.newBuilder(shared)
            .setArgv(List.of("python", "chief.py"))
            .setEnv(Map.of("MODE", "fast", "SEED", "7"))
            .setResources(Map.of("cpu", 2000L, "memory", 3L << 29))
            .build();
    JobSpec job =
        JobSpec.newBuilder()
            .setName("train")
            .setQueue("ml.vision")
            .setUser("ana@example.com")
            .setPriority(-5)
            .setMaxRunning(20)
            .setRetries(3)
            .setPreemptible(false)
            .setOnUnsatisfiable(OnUnsatisfiable.WAIT)
            .setAfter(Map.of("prepare", Condition.SUCCESS, "clean", Condition.END))
            .setCron(new CronSpec("30 2 * * *", "Europe/Paris", Overlap.REPLACE))
            .setGang(new GangSpec(4, 900_000L, GangStyle.SOFT, "rack"))
            .setRoles(List.of(new RoleSpec("worker", 4, worker), new RoleSpec("chief", 1, chief)))
            .build();

    assertThat(samples.get(0)).isEqualTo(new JobFile("research", job));
  }

  @Test
  void readsEveryKeyOfAService() {
    TaskSpec task =
        TaskSpec.newBuilder()
            .setCommand("./serve")
            .setResources(Map.of("cpu", 1000L))
            .setPorts(List.of("http", "admin"))
            .setHealth(new HealthCheck("/healthz", "admin", null, 2_000L, 60_000L))
            .build();
    JobSpec job =
        JobSpec.newBuilder()
            .setName("web")
            .setType(JobType.SERVICE)
            .setInstances(3)
            .setTask(task)
            .setMaxUnavailable(2)
            .setUpdate(new UpdatePolicy(List.of(1, 5, 20), 10_000L, 1, false, true, 3_600_000L, 0))
            .build();

    assertThat(samples.get(1)).isEqualTo(new JobFile(null, job));
  }

  @Test
  void readsBackItsOwnYamlAndJson() throws IOException {
    for (SpecFile file : samples) {
      assertThat(Samples.read(file.toYaml())).containsExactly(file);
      assertThat(Samples.read(new ObjectMapper().writeValueAsString(file.toTree())))
          .containsExactly(file);
    }
  }

  @Test
  void writesNoDefaults() {
    String yaml =
        "{command: ls, priority: 0, resources: {cpu: 1}, stopGrace: 10, update: {batch: 1}}";

    assertThat(Samples.read(yaml).get(0).toYaml()).isEqualTo("command: ls\n");
  }

  @Test
  void yamlGuessesNoTypes() {
    JobSpec job =
        job(
            """
            name: 007
            command: true
            instances: 010
            timeLimit: 01:30:00
            preemptible: no
            env: {COUNTRY: no, VERSION: 1.10, MODE: 0755, DAY: 2026-01-02, NOTHING: null, BIG: 1e3}
            """);

    assertThat(job.getName()).isEqualTo("007");
    assertThat(job.getInstances()).isEqualTo(10);
    assertThat(job.getPreemptible()).isFalse();
    assertThat(job.getTask().getCommand()).isEqualTo("true");
    assertThat(job.getTask().getTimeLimitMs()).isEqualTo(5_400_000);
    assertThat(job.getTask().getEnv().values())
        .containsExactlyInAnyOrder("no", "1.10", "0755", "2026-01-02", "null", "1e3");
    assertThat(job(new JobFile(null, job).toYaml())).isEqualTo(job);
  }

  @Test
  void aVariableNeedsNoNameThatAShellCouldAssign() {
    assertThat(job("{command: a, env: {discovery.type: x, my-var: x, 2FA: x}}").getTask().getEnv())
        .containsOnlyKeys("discovery.type", "my-var", "2FA");
  }

  @Test
  void readsShortForms() {
    assertThat(job("{command: a, gang: true, after: b, cron: '@daily', constraints: 'x=y,!z'}"))
        .isEqualTo(
            job(
                "{command: a, gang: {}, after: {b: success}, cron: {schedule: '@daily'},"
                    + " constraints: [x=y, '!z']}"));
    assertThat(job("{command: a, gang: false}").getGang()).isNull();
    assertThat(job("{command: a, type: service, instances: 0}").getInstances()).isZero();
  }

  /** In each file, a semicolon stands for a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          name: a                                        | f:1: command: expected something to run
          command: a;retrys: 2                           | f:2: unknown key "retrys"; the nearest known key is "retries"
          cmd: a                                         | f:1: unknown key "cmd"; the nearest known key is "command"
          command: a;time_limit: 2                       | f:2: unknown key "time_limit"; the nearest known key is "timeLimit"
          command: a;gang:;  minimum: 2                  | f:3: unknown key "minimum"; the nearest known key is "min"
          command: a;memory: 2Gi                         | f:2: memory: unknown key here; write resources:
          command: a;resources: {gpus: 1}                | f:2: gpus: this resource is called "gpu"
          command: a;resources:;  cpu: 1;  memory: 512m  | f:4: memory: "512m" counts fractions of a byte
          command: a;resources:;  cpu: 1;  gpu: 1.5      | f:4: resources.gpu: expected a whole number of devices
          command: a;resources: {gpu: 1025}              | f:2: resources: the limit is 1,024 gpu devices
          command: a;instances: 9;resources: {memory: 1E} | f:3: resources.memory: 1E for each of 9 instances overflows
          command: a;instances: 0                        | f:2: instances: expected at least 1, found 0
          command: a;instances: 1.5                      | f:2: instances: expected a whole number
          command: a;instances: 1000001                  | f:2: instances: the limit is 1,000,000 instances in a batch job
          command: a;instances: 99999999999              | f:2: instances: "99999999999" is past the limit
          command: a;instances: 10001;type: service      | f:2: instances: the limit is 10,000 instances in a service
          command: a;instances: 1001;gang: true          | f:2: instances: the limit is 1,000 instances in a gang
          command: a;name: a/b                           | f:2: name: expected a name of letters
          command: a;name: ..                            | f:2: name: expected a name of letters
          command: a;pool: a b                           | f:2: pool: expected a name of letters
          command: a;type: daemon                        | f:2: type: expected batch or service, found "daemon"
          command: a;type: unknown                       | f:2: type: expected batch or service
          command: "a\\0"                                | f:1: command: found a NUL character
          command: {a: b}                                | f:1: command: expected text
          command: a;env: {A=b: c}                       | f:2: env: expected a name of printable
          command: a;resources: {memory: 4000}           | f:2: memory: "4000" has no unit, so it counts bytes; write 4000Mi
          command: a;resources: {memory: 512k}           | f:2: resources.memory: expected 0, or at least 1M
          command: a;env: [A=b]                          | f:2: env: expected keys with values
          command: a;workdir: data                       | f:2: workdir: expected an absolute path
          command: a;constraints:;- a = b;- c ~ d        | f:4: constraints.1: expected a constraint like
          command: a;constraints: [zone in (a, b)]       | f:2: constraints: a ")" is missing
          command: a;constraints:;- !gpu                 | f:3: YAML reads "!gpu" as a tag
          command: a;name: a;after: {a: end}             | f:3: after.a: a job cannot wait for itself
          command: a;type: service;gang: true            | f:3: gang: only a batch job
          command: a;type: service;cron: '@daily'        | f:3: cron: a service never ends
          command: a;cron:;  schedule: '@daily';  zone: X | f:4: cron.zone: expected a time zone
          command: a;gang:;  min: 2                      | f:3: gang.min: expected 1 to 1, found 2
          command: a;gang: {timeout: 1m}                 | f:2: gang.timeout: a timeout needs a style
          command: a;instances: 2;gang: true;maxRunning: 1 | f:4: maxRunning: expected at least the gang's min
          command: a;ports: {http: web}                  | f:2: http: expected `any` or a port
          command: a;health: {command: b}                | f:2: health: only a service
          command: a;type: service;ports: [a-b, A_B]     | f:3: ports: two ports would both be given as BERTH_PORT_A_B
          command: a;type: service;health: {http: /}     | f:3: health.http: the check needs a port
          command: a;update: {batch: [1, 0]}             | f:2: update.batch: expected at least 1
          command: a;instances: 2;roles: [{name: w}]     | f:2: instances: a job with roles
          command: a;roles:;- {name: w};- {name: w}      | f:4: roles.w: two roles have this name
          command: a;roles:;- {name: w, timeLimit: 0}    | f:3: roles.w.timeLimit: expected at least 1ms
          command: a;timeLimit: 0;roles:;- {name: w}     | f:2: roles.w.timeLimit: expected at least 1ms
          command: a;---;command: b;retries: -1          | f:4: retries: expected at least 0
          kind: Deployment                               | f:1: kind: expected job or pool
          """)
  void refusesWithLineAndCause(String lines, String message) {
    assertThat(Samples.refusal(lines.replace(';', '\n'))).hasMessageStartingWith(message);
  }

  @Test
  void aCronJobsNameLeavesRoomForItsRuns() {
    String file = "{command: a, cron: '@daily', name: %s}";

    assertThat(job(file.formatted("x".repeat(114))).getName()).hasSize(114);
    assertThat(Samples.refusal(file.formatted("x".repeat(115)))).hasMessageContaining("114");
  }

  private static JobSpec job(String yaml) {
    return JobFile.from(new Source("f", yaml).document()).spec();
  }
}
