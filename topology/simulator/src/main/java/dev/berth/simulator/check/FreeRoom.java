package dev.berth.simulator.check;

import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Constraint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What is free on one node, worked out the slow and obvious way. */
final class FreeRoom {
  static final int DEVICE = 1000;

  final KnownNode node;
  private final Map<String, Long> free;
  private final long[] freeOnDevice;
  private final List<Integer> takenPorts = new ArrayList<>();

  FreeRoom(KnownNode node, List<KnownAttempt> attempts) {
    this.node = node;
    free = new HashMap<>(node.capacity);
    freeOnDevice = new long[(int) (node.capacity.getOrDefault("gpu", 0L) / DEVICE)];
    Arrays.fill(freeOnDevice, DEVICE);
    for (KnownAttempt attempt : attempts) {
      add(free, attempt.resources, -1);
      takenPorts.addAll(attempt.task().getFixedPorts().values());
      for (int device : attempt.placement.getGpuDevices()) {
        if (device < freeOnDevice.length) {
          freeOnDevice[device] -= perDevice(attempt.resources);
        }
      }
    }
  }

  static Map<String, Long> needs(TaskSpec task) {
    Map<String, Long> needs = new HashMap<>(task.getResources());
    needs.putIfAbsent("cpu", 1000L);
    return withoutZeros(needs);
  }

  static Map<String, Long> withoutZeros(Map<String, Long> amounts) {
    Map<String, Long> some = new HashMap<>(amounts);
    some.values().removeIf(amount -> amount == 0);
    return some;
  }

  static void add(Map<String, Long> total, Map<String, Long> amounts, int times) {
    amounts.forEach((resource, amount) -> total.merge(resource, times * amount, Long::sum));
  }

  static long perDevice(Map<String, Long> needs) {
    return Math.min(DEVICE, needs.getOrDefault("gpu", 0L));
  }

  static long devices(Map<String, Long> needs) {
    return (needs.getOrDefault("gpu", 0L) + DEVICE - 1) / DEVICE;
  }

  boolean matches(TaskSpec task) {
    boolean able =
        task.getHandler() != null
            ? node.abilities.contains("handler:" + task.getHandler())
            : can("command", true)
                && can("input", task.getInput() != null)
                && can("image", task.getImage() != null)
                && can("files", !task.getFiles().isEmpty())
                && can(
                    "fetch",
                    task.getFiles().values().stream().anyMatch(file -> file.getUrl() != null))
                && can("secrets", !task.getSecrets().isEmpty())
                && can("output-path", task.getStdout() != null || task.getStderr() != null)
                && can("fixed-ports", !task.getFixedPorts().isEmpty())
                && can("warn", task.getWarn() != null);
    return able
        && task.getConstraints().stream()
            .allMatch(constraint -> Constraint.parse(constraint).matches(node.labels));
  }

  private boolean can(String ability, boolean needed) {
    return !needed || node.abilities.contains(ability);
  }

  boolean fits(TaskSpec task) {
    Map<String, Long> needs = needs(task);
    long share = perDevice(needs);
    return needs.entrySet().stream()
            .allMatch(n -> n.getValue() <= free.getOrDefault(n.getKey(), 0L))
        && Arrays.stream(freeOnDevice).filter(left -> left >= share).count() >= devices(needs)
        && Collections.disjoint(takenPorts, task.getFixedPorts().values())
        && matches(task);
  }

  boolean hasOn(int device, long share) {
    return device >= 0 && device < freeOnDevice.length && freeOnDevice[device] >= share;
  }

  /** Tries every way to put the members in the rooms. They may take only whole devices. */
  static boolean fitTogether(List<TaskSpec> members, List<FreeRoom> rooms) {
    if (members.isEmpty()) {
      return true;
    }
    Map<String, Long> needs = needs(members.get(0));
    for (FreeRoom room : rooms) {
      if (room.fits(members.get(0))) {
        long[] devicesBefore = room.freeOnDevice.clone();
        room.take(needs);
        room.takenPorts.addAll(members.get(0).getFixedPorts().values());
        boolean restFits = fitTogether(members.subList(1, members.size()), rooms);
        add(room.free, needs, 1);
        room.takenPorts.removeAll(members.get(0).getFixedPorts().values());
        System.arraycopy(devicesBefore, 0, room.freeOnDevice, 0, devicesBefore.length);
        if (restFits) {
          return true;
        }
      }
    }
    return false;
  }

  /** The same, on nodes that share one value of a label. */
  static boolean fitWithin(List<TaskSpec> members, List<FreeRoom> rooms, String label) {
    return rooms.stream()
        .map(room -> room.node.labels.get(label))
        .filter(Objects::nonNull)
        .distinct()
        .anyMatch(
            value ->
                fitTogether(
                    members,
                    rooms.stream().filter(r -> value.equals(r.node.labels.get(label))).toList()));
  }

  private void take(Map<String, Long> needs) {
    add(free, needs, -1);
    long wanted = devices(needs);
    for (int device = 0; wanted > 0; device++) {
      if (freeOnDevice[device] == DEVICE) {
        freeOnDevice[device] = 0;
        wanted--;
      }
    }
  }
}
