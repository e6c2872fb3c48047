package dev.berth.engine.search;

import dev.berth.avro.state.MixShape;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The idle GPU of a node that the shapes submitted so far could not use, weighed by how common each
 * is. Two measures are added: the devices that one task of a shape could not use (Weng et al.,
 * "Beware of Fragmentation", 2023), and what would stay idle if the node were filled with that
 * shape. Nodes whose labels admit the same shapes share one of these.
 */
final class GpuWaste {
  /** Whatever has come so far, at least this much of what comes next may need whole devices. */
  private static final int WHOLE_DEVICE_PERCENT = 15;

  private record Request(long gpu, long cpu, long memory) {}

  private final long[] gpus;
  private final long[] cpus;
  private final long[] memories;
  private final long[] weights;
  private final long allWeight;

  GpuWaste(List<MixShape> shapes, BitSet admitted) {
    long submitted = shapes.stream().mapToLong(MixShape::getWeight).sum();
    long wholeDevices =
        shapes.stream().filter(s -> s.getGpu() >= Room.DEVICE).mapToLong(MixShape::getWeight).sum();
    long expected = Math.max(0, WHOLE_DEVICE_PERCENT * submitted - 100 * wholeDevices);
    Map<Request, Long> merged =
        new TreeMap<>(
            Comparator.comparingLong(Request::gpu)
                .thenComparingLong(Request::cpu)
                .thenComparingLong(Request::memory));
    merged.put(new Request(Room.DEVICE, 0, 0), expected);
    admitted.stream()
        .mapToObj(shapes::get)
        .forEach(
            s ->
                merged.merge(
                    new Request(s.getGpu(), s.getCpu(), s.getMemory()),
                    100 * s.getWeight(),
                    Long::sum));
    gpus = merged.keySet().stream().mapToLong(Request::gpu).toArray();
    cpus = merged.keySet().stream().mapToLong(Request::cpu).toArray();
    memories = merged.keySet().stream().mapToLong(Request::memory).toArray();
    weights = merged.values().stream().mapToLong(weight -> weight).toArray();
    allWeight = 100 * submitted + expected;
  }

  long of(Room room) {
    long idle = usable(room, 1);
    long cpu = room.amounts().get(Resources.CPU);
    long memory = room.amounts().get(Resources.MEMORY);
    long waste = 2 * idle * allWeight;
    long gpu = 0;
    long usable = 0;
    long slots = 0;
    for (int i = 0; i < gpus.length; i++) {
      if (gpus[i] != gpu) {
        gpu = gpus[i];
        slots = room.copiesOfGpu(gpu);
        if (slots == 0) {
          break;
        }
        usable = usable(room, gpu);
      }
      long copies = copies(copies(slots, cpu, cpus[i]), memory, memories[i]);
      waste -= copies == 0 ? 0 : weights[i] * (usable + copies * gpu);
    }
    return waste;
  }

  /** Divides only when it must, and in doubles, which hold every amount of a node exactly. */
  private static long copies(long atMost, long free, long each) {
    return each == 0 || (double) atMost * (double) each <= (double) free
        ? atMost
        : (long) ((double) Math.max(0, free) / (double) each);
  }

  /** The idle GPU on the devices that could take their part of such a request. */
  private static long usable(Room room, long gpu) {
    long usable = 0;
    for (int device = 0; device < room.deviceCount(); device++) {
      int left = room.device(device);
      usable += left >= Math.min(gpu, Room.DEVICE) ? left : 0;
    }
    return usable;
  }
}
