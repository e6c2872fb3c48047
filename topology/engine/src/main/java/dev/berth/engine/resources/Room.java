package dev.berth.engine.resources;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a node has left: amounts, and the thousandths left of each GPU device. Either may be
 * negative, when more is promised than there is or the node has shrunk.
 */
public final class Room {
  /** A whole device, in thousandths. */
  public static final int DEVICE = 1000;

  private final Tally amounts;
  private int[] devices;

  private Room(Tally amounts, int[] devices) {
    this.amounts = amounts;
    this.devices = devices;
  }

  /** An empty node of this capacity. */
  public static Room of(Tally capacity) {
    int[] devices = new int[(int) (capacity.get(Tally.GPU) / DEVICE)];
    Arrays.fill(devices, DEVICE);
    return new Room(capacity.copy(), devices);
  }

  public Room copy() {
    return new Room(amounts.copy(), devices.clone());
  }

  public Tally amounts() {
    return amounts;
  }

  public int deviceCount() {
    return devices.length;
  }

  public int device(int index) {
    return index < devices.length ? devices[index] : 0;
  }

  public void take(Tally request, List<Integer> onDevices) {
    add(request, onDevices, -1);
  }

  public void give(Tally request, List<Integer> onDevices) {
    add(request, onDevices, 1);
  }

  private void add(Tally request, List<Integer> onDevices, int sign) {
    amounts.add(request, sign);
    for (int i = 0; i < onDevices.size(); i++) {
      int device = onDevices.get(i);
      if (device >= devices.length) {
        devices = Arrays.copyOf(devices, device + 1);
      }
      devices[device] += sign * perDevice(request);
    }
  }

  private static int perDevice(Tally request) {
    return (int) Math.min(DEVICE, request.get(Tally.GPU));
  }

  /** Keeps only what the other room has too. */
  public void lowerTo(Room other) {
    amounts.lowerTo(other.amounts);
    for (int device = 0; device < devices.length; device++) {
      devices[device] = Math.min(devices[device], other.device(device));
    }
  }

  public void raiseToZero() {
    amounts.raiseTo(new Tally());
    Arrays.setAll(devices, device -> Math.max(0, devices[device]));
  }

  /** The largest GPU request that fits: leftovers of two devices never add up. */
  public long largestGpu() {
    int whole = 0;
    int share = 0;
    for (int left : devices) {
      whole += left >= DEVICE ? 1 : 0;
      share = Math.max(share, left);
    }
    return whole > 0 ? (long) whole * DEVICE : share;
  }

  public boolean fits(Tally request) {
    long gpu = request.get(Tally.GPU);
    return amounts.covers(request) && (gpu == 0 || gpu <= largestGpu());
  }

  public boolean fitsOn(Tally request, List<Integer> onDevices) {
    return amounts.covers(request)
        && onDevices.stream().allMatch(device -> device(device) >= perDevice(request));
  }

  /** How many copies of the request fit, counting no further than {@code atMost}. */
  public int copiesOf(Tally request, int atMost) {
    long copies = atMost;
    for (int resource = 0; resource < request.size(); resource++) {
      if (request.get(resource) > 0) {
        copies = Math.min(copies, Math.max(0, amounts.get(resource)) / request.get(resource));
      }
    }
    long gpu = request.get(Tally.GPU);
    return (int) (gpu == 0 ? copies : Math.min(copies, copiesOfGpu(gpu)));
  }

  /** How many requests for this much GPU the devices could hold. */
  public long copiesOfGpu(long gpu) {
    int each = (int) Math.min(DEVICE, gpu);
    long slots = 0;
    for (int left : devices) {
      slots += left >= each ? left / each : 0;
    }
    return gpu > DEVICE ? slots / (gpu / DEVICE) : slots;
  }

  /** The fullest devices that hold a request which fits. */
  public List<Integer> pick(Tally request) {
    long gpu = request.get(Tally.GPU);
    if (gpu < DEVICE) {
      return gpu == 0 ? List.of() : pick(request, Comparator.comparingInt(this::device));
    }
    List<Integer> idle = new ArrayList<>();
    for (int device = 0; device < devices.length && idle.size() < gpu / DEVICE; device++) {
      if (devices[device] >= DEVICE) {
        idle.add(device);
      }
    }
    return idle;
  }

  /** The devices that come first in the given order, of those that hold a request which fits. */
  public List<Integer> pick(Tally request, Comparator<Integer> order) {
    long gpu = request.get(Tally.GPU);
    if (gpu == 0) {
      return List.of();
    }
    return IntStream.range(0, devices.length)
        .filter(device -> devices[device] >= perDevice(request))
        .boxed()
        .sorted(order)
        .limit(Math.max(1, gpu / DEVICE))
        .sorted()
        .toList();
  }

  /** Whether the other room has the same CPU, memory and devices. */
  public boolean looksLike(Room other) {
    return amounts.get(Tally.CPU) == other.amounts.get(Tally.CPU)
        && amounts.get(Tally.MEMORY) == other.amounts.get(Tally.MEMORY)
        && Arrays.equals(devices, other.devices);
  }
}
