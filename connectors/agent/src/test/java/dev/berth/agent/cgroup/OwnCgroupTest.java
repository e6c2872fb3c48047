package dev.berth.agent.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OwnCgroupTest {
  @Test
  void findsGroupsInSharedHierarchiesAndUnderAContainersPartialMount() {
    assertThat(
            OwnCgroup.directories(
                List.of(
                    "3:cpu,cpuacct:/docker/a1/sub",
                    "2:memory:/elsewhere",
                    "0::/system.slice/b.service"),
                List.of(
                    "1 0 0:1 /docker/a1 /sys/fs/cgroup/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct",
                    "2 0 0:2 /docker/a1 /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory",
                    "3 0 0:3 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw")))
        .isEqualTo(
            Map.of(
                "cpu",
                Path.of("/sys/fs/cgroup/cpu,cpuacct/sub"),
                "cpuacct",
                Path.of("/sys/fs/cgroup/cpu,cpuacct/sub"),
                "",
                Path.of("/sys/fs/cgroup/unified/system.slice/b.service")));
  }
}
