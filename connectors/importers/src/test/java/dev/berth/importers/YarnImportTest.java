package dev.berth.importers;

import static dev.berth.importers.Samples.xml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.SpecFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YarnImportTest {
  @Test
  void keepsThePolicyWithYarnsDefaults() {
    PoolImport result = PoolImport.from(Samples.source("imports/capacity-scheduler.xml"));

    // One user of prod.web gets 70% * 40% of the pool, which is 35% of the queue's 80%.
    assertThat(result.toYaml())
        .isEqualTo(
            """
            # List the users of each empty group. Until then it admits nobody and matches no route.
            kind: pool
            name: default
            preemptAfter: never
            groups:
              admins: []
            routes:
              - {queue: dev}
            queues:
              - name: prod
                guarantee: 70%
                max: 80%
                weight: 70
                queues:
                  - name: web
                    guarantee: 40%
                    max: 100%
                    weight: 40
                    order: fifo
                    minUserPercent: 25
                    userMax: 35%
                    maxJobs: 560
                    users: [ops, ana, bo, '@admins']
                  - name: etl
                    guarantee: 60%
                    max: 75%
                    weight: 60
                    maxJobs: 840
                    closed: true
                    users: [ops]
              - {name: dev, guarantee: 30%, weight: 30, order: fifo, userMax: 30%, maxRunningJobs: 5, maxJobs: 50}
            """);
    assertThat(result.warnings())
        .satisfiesExactly(
            line -> assertThat(line).contains("xml:4:", "resource-calculator has no counterpart"),
            line -> assertThat(line).contains("xml:13:", "add the members of admins"));
  }

  @Test
  void weightsBecomeShares() {
    assertImports(
        xml("root.queues=a,b", "root.a.capacity=1w", "root.b.capacity=2w", "user-limit-factor=-1"),
        """
        - {name: a, guarantee: 33.333333%, weight: 33.333, order: fifo, maxJobs: 3333}
        - {name: b, guarantee: 66.666666%, weight: 66.667, order: fifo, maxJobs: 6666}
        """);
  }

  @Test
  void absoluteMemoryIsInMebibytes() {
    assertImports(
        xml(
            "root.queues=a",
            "root.a.capacity=[memory=10240,vcores=12,yarn.io/gpu=2]",
            "root.a.maximum-capacity=[memory=40Gi, vcores=48]",
            "root.a.user-limit-factor=1.5"),
        """
        - name: a
          guarantee: {cpu: 12, memory: 10Gi, gpu: 2}
          max: {cpu: 48, memory: 40Gi}
          userMax: {cpu: 18, memory: 15Gi, gpu: 3}
          order: fifo
          maxJobs: 10000
        """);
  }

  @Test
  void anOpenRootAdmitsAnyoneEverywhere() {
    assertImports(
        xml("root.queues=a", "root.a.capacity=100", "root.a.acl_submit_applications=ana"),
        "- {name: a, guarantee: 100%, order: fifo, maxJobs: 10000}");
  }

  @Test
  void whoeverMayAdministerTheRootMaySubmit() {
    PoolImport result =
        PoolImport.from(
            new Source(
                "f",
                xml("root.queues=a", "root.a.capacity=100", "root.acl_submit_applications= ")));

    assertThat(result.pools().get(0).spec().getQueues().get(0).getUsers()).isNull();
    assertThat(result.warnings())
        .singleElement()
        .asString()
        .contains("f:4:", "acl_administer_queue is not set");
  }

  @Test
  void theGeneralLimitOnRunningJobsAlsoBindsTheRoot() {
    String xml =
        xml(
            "root.queues=a,b",
            "root.a.capacity=50",
            "root.b.capacity=50",
            "max-parallel-apps=10",
            "root.a.max-parallel-apps=50");
    PoolImport result = PoolImport.from(new Source("f", xml));

    assertThat(result.pools().get(0).spec().getQueues())
        .extracting(queue -> queue.getMaxRunningJobs())
        .containsExactly(10, 10);
    assertThat(result.warnings())
        .singleElement()
        .asString()
        .contains("f:5:", "10 in the whole cluster", "20 together");
    assertImports(
        xml("root.queues=a", "root.a.capacity=100", "root.max-parallel-apps=3"),
        "- {name: a, guarantee: 100%, order: fifo, maxRunningJobs: 3, maxJobs: 10000}");
  }

  @Test
  void childrenInheritStateAndProtectionUnlessTheyOverrideIt() {
    String xml =
        xml(
                "root.queues=a,b",
                "root.state=STOPPED",
                "root.disable_preemption=true",
                "root.a.capacity=50",
                "root.b.capacity=50",
                "root.b.disable_preemption=false")
            .replace(
                "<configuration>",
                "<configuration><property name='yarn.resourcemanager.scheduler.monitor.enable' value='true'/>");
    var pool = PoolImport.from(new Source("f", xml)).pools().get(0).spec();

    assertThat(pool.getPreemptAfterMs()).isNotNull();
    assertThat(pool.getQueues())
        .extracting(queue -> queue.getPreemptible())
        .containsExactly(false, true);
    assertThat(pool.getQueues()).allMatch(queue -> queue.getClosed());
  }

  @Test
  void resolvesNoEntity(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("name.txt"), "fromfile");
    String doctype = "<!DOCTYPE configuration [<!ENTITY name SYSTEM '" + file.toUri() + "'>]>\n";

    assertThatThrownBy(() -> PoolImport.from(new Source("f", doctype + xml("root.queues=&name;"))))
        .hasMessage("f:1: a DOCTYPE is refused, since entities are never resolved; remove it");
  }

  @Test
  void refusesWhatYarnWould() {
    assertRefused(
        xml("root.queues=a,b", "root.a.capacity=70", "root.b.capacity=40"), "add up to 110");
    assertRefused(
        xml("root.queues=a", "root.a.capacity=${share}"),
        "f:3: yarn.scheduler.capacity.root.a.capacity");
    assertRefused(
        xml("root.queues=a", "root.a.capacity=100", "root.a.maximum-capacity=50"),
        "queues.a.guarantee");
    assertRefused("<configuration>\n<property>", "f:2: not valid XML");
    assertRefused("<allocations/>", "expected a capacity-scheduler.xml");
  }

  private static void assertImports(String xml, String queues) {
    PoolImport result = PoolImport.from(new Source("f", xml));
    String wanted = "kind: pool\nname: default\npreemptAfter: never\nqueues:\n" + queues;

    assertThat(SpecFile.readAll(new Source("wanted", wanted))).isEqualTo(result.pools());
    assertThat(result.warnings()).isEmpty();
  }

  private static void assertRefused(String xml, String message) {
    assertThatThrownBy(() -> PoolImport.from(new Source("f", xml))).hasMessageContaining(message);
  }
}
