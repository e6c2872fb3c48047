package dev.berth.importers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.QueueSpec;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class YarnQueueSettingsTest {
  @Test
  void anAclsGroupsBeginAtItsFirstSpace() {
    Imported result =
        imported(
            "root.acl_submit_applications= ",
            "root.acl_administer_queue= admins",
            "root.a.acl_submit_applications=ana,@ops, bo");

    assertThat(result.queue("a").getUsers()).containsExactly("@admins", "ana", "@bo");
    assertThat(result.pool().getGroups()).containsOnlyKeys("admins", "bo");
    assertThat(result.warnings()).contains("no user can be named \"@ops\"", "remove the space");
  }

  @Test
  void aChildMayLiftOrLowerItsParentsLifetimes() {
    Imported result =
        imported(
            "root.maximum-application-lifetime=100",
            "root.default-application-lifetime=50",
            "root.a.maximum-application-lifetime=20",
            "root.p.x.maximum-application-lifetime=0",
            "root.p.y.maximum-application-lifetime=-1");

    assertThat(result.pool().getQueues())
        .extracting(
            queue ->
                queue.getPath()
                    + " "
                    + queue.getDefaultTimeLimitMs()
                    + " "
                    + queue.getMaxTimeLimitMs())
        .containsExactly("a null 20000", "p null null", "p.x 50000 null", "p.y 50000 100000");
    assertThatThrownBy(
            () ->
                imported(
                    "root.a.default-application-lifetime=9", "root.maximum-application-lifetime=5"))
        .hasMessageContainingAll("f:2:", "at most the maximum-application-lifetime, 5");
  }

  @Test
  void aPartitionThatOnlyItsOwnQueuesMayUseIsDedicated() {
    Imported result =
        imported(
            "root.p.accessible-node-labels=gpu",
            "root.p.default-node-label-expression=gpu",
            "root.p.accessible-node-labels.gpu.capacity=100");

    assertThat(result.queue("p.x").getConstraints()).containsExactly("partition = gpu");
    assertThat(result.queue("p.x").getDedicated()).isTrue();
    assertThat(result.queue("a").getConstraints()).containsExactly("!partition");
    assertThat(result.warnings())
        .contains(
            "the label partition=gpu", "gpu.capacity: a share of one partition has no counterpart");
  }

  @Test
  void aQueueIsKeptOffThePartitionsThatItMayNotUse() {
    Imported result =
        imported(
            "root.a.accessible-node-labels=gpu",
            "root.p.accessible-node-labels=gpu,ssd",
            "root.p.x.default-node-label-expression=gpu",
            "root.p.y.accessible-node-labels= ");

    assertThat(result.queue("a").getConstraints()).containsExactly("partition notin (ssd)");
    assertThat(result.queue("p.x").getDedicated()).isFalse();
    assertThat(result.queue("p.y").getConstraints()).containsExactly("!partition");
    assertThat(result.warnings()).contains("queue a: its jobs may now run on the nodes of gpu");
    assertThat(imported("root.accessible-node-labels=*").pool().getQueues())
        .allMatch(queue -> queue.getConstraints().isEmpty());
  }

  @Test
  void usersEvictEachOtherWhereYarnLetsThem() {
    Imported result =
        imported(
            "yarn.resourcemanager.scheduler.monitor.enable=true",
            "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled=true",
            "minimum-user-limit-percent=25",
            "root.a.disable_preemption=true",
            "root.p.intra-queue-preemption.disable_preemption=true",
            "root.p.y.intra-queue-preemption.disable_preemption=false");

    assertThat(result.pool().getQueues())
        .filteredOn(QueueSpec::getPreemptForUsers)
        .extracting(QueueSpec::getPath)
        .containsExactly("p.y");
  }

  private static Imported imported(String... settings) {
    Stream<String> tree = Stream.of("root.queues=a,p", "root.p.queues=x,y");
    return Imported.from(
        Samples.xml(Stream.concat(Stream.of(settings), tree).toArray(String[]::new)));
  }
}
