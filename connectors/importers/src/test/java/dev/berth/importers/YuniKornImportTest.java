package dev.berth.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.SpecFile;
import org.junit.jupiter.api.Test;

class YuniKornImportTest {
  private final Source sample = Samples.source("imports/queues.yaml");

  @Test
  void keepsThePolicyWithYuniKornsDefaults() {
    PoolImport result = PoolImport.from(sample);

    assertPools(
        result,
        """
        kind: pool
        name: default
        preemptAfter: 90s
        placement: spread
        groups: {researchers: []}
        routes: [{label: {namespace: team@home}, queue: team-home}]
        queues:
          - name: ml
            guarantee: {cpu: 10, memory: 64Gi}
            max: {cpu: 100, gpu: 8}
            maxRunningJobs: 12
            queues:
              - {name: train, guarantee: {cpu: 2.5}, userMax: {gpu: 2}, preemptible: false, users: [ops, ana, "@researchers"]}
          - {name: team-home, order: fifo}
        """);
    assertThat(result.warnings())
        .satisfiesExactly(
            line -> assertThat(line).contains("yaml:5:", "not created on demand"),
            line -> assertThat(line).contains("yaml:5:", "label, which any user may set"),
            line -> assertThat(line).contains("yaml:13:", "add the members of researchers"),
            line -> assertThat(line).contains("yaml:21:", "priority.offset has no counterpart"),
            line -> assertThat(line).contains("yaml:24:", "maxapplications has no counterpart"),
            line -> assertThat(line).contains("yaml:25:", "renamed \"team-home\""));
  }

  @Test
  void findsTheFileInAConfigMapAndCountsItsLines() {
    String configMap =
        "apiVersion: v1\nkind: ConfigMap\ndata:\n  queues.yaml: |\n" + sample.text().indent(4);
    PoolImport result = PoolImport.from(new Source("f", configMap));

    assertThat(result.pools()).isEqualTo(PoolImport.from(sample).pools());
    assertThat(result.warnings().get(0)).startsWith("f:9: ");
  }

  @Test
  void eachPartitionIsAPoolAndTheRootMayBeLeftOut() {
    String partitions =
        """
        partitions:
          - name: cpu
            nodesortpolicy: {type: binpacking}
            preemption: {enabled: false}
            queues: [{name: a, submitacl: "*"}, {name: b, resources: {max: {vcore: 0}}}]
          - name: gpu
            queues:
              - name: root
                submitacl: "*"
                limits: [{users: ["*"], maxresources: {vcore: 4}}]
        """;

    assertPools(
        PoolImport.from(new Source("f", partitions)),
        """
        kind: pool
        name: cpu
        preemptAfter: never
        queues: [{name: a, order: fifo}, {name: b, order: fifo, users: []}]
        ---
        kind: pool
        name: gpu
        placement: spread
        queues: [{name: default, order: fifo, userMax: {cpu: 4}}]
        """);
  }

  @Test
  void aChildsOwnPolicyWinsAndAStarForGroupsAdmitsAnyone() {
    String partitions =
        """
        partitions:
          - queues:
              - name: root
                properties: {preemption.policy: disabled}
                queues:
                  - {name: a, submitacl: "ana *", properties: {preemption.policy: default}}
                  - {name: b, submitacl: ana, properties: {application.sort.policy: fair}}
        """;

    assertPools(
        PoolImport.from(new Source("f", partitions)),
        """
        kind: pool
        name: default
        placement: spread
        queues: [{name: a, order: fifo}, {name: b, preemptible: false, users: [ana]}]
        """);
  }

  @Test
  void refusesOtherFiles() {
    assertThatThrownBy(() -> PoolImport.from(new Source("f", "command: ls")))
        .hasMessageStartingWith("f: expected a YARN capacity-scheduler.xml");
  }

  private static void assertPools(PoolImport result, String wanted) {
    assertThat(SpecFile.readAll(new Source("printed", result.toYaml())))
        .isEqualTo(SpecFile.readAll(new Source("wanted", wanted)));
  }
}
