package dev.berth.engine.resources;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What a node has left: amounts, and the thousandths left of each GPU device. Either may be
 * negative, when more is promised than there is or the node has shrunk. Whoever holds this type can
 * only read it.
 */
public sealed class Room permits MutableRoom {
  /** A whole device, in thousandths. */
  public static final int DEVICE = 1000;

  final MutableResources amounts;
  int[] devices;

  /** How many hold each fixed port. Copies share it, so it is replaced and never changed. */
  Map<Integer, Integer> portHolders = Map.of();

  Room(MutableResources amounts, int[] devices) {
    this.amounts = amounts;
    this.devices = devices;
  }

  public MutableRoom copy() {
    MutableRoom copy = new MutableRoom(amounts.copy(), devices.clone());
    copy.portHolders = portHolders;
    return copy;
  }

  public Resources amounts() {
    return amounts;
  }

  public int deviceCount() {
    return devices.length;
  }

  public int device(int index) {
    return index < devices.length ? devices[index] : 0;
  }

  static int perDevice(Resources request) {
    return (int) Math.min(DEVICE, request.get(Resources.GPU));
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

  /** The most of a resource that one request could get. */
  public long largest(int resource) {
    return resource == Resources.GPU ? largestGpu() : amounts.get(resource);
  }

  /** The request's fixed ports that are not free. */
  public List<Integer> takenPorts(Resources request) {
    return request.ports.isEmpty()
        ? List.of()
        : request.ports.stream().filter(port -> portHolders.getOrDefault(port, 0) > 0).toList();
  }

  public boolean fits(Resources request) {
    long gpu = request.get(Resources.GPU);
    return amounts.covers(request)
        && (gpu == 0 || gpu <= largestGpu())
        && takenPorts(request).isEmpty();
  }

  public boolean fitsOn(Resources request, List<Integer> onDevices) {
    return amounts.covers(request)
        && takenPorts(request).isEmpty()
        && onDevices.stream().allMatch(device -> device(device) >= perDevice(request));
  }

  /** How many copies of the request fit, counting no further than {@code atMost}. */
  public int copiesOf(Resources request, int atMost) {
    long copies =
        request.ports.isEmpty() ? atMost : takenPorts(request).isEmpty() ? Math.min(1, atMost) : 0;
    for (int resource = 0; resource < request.size(); resource++) {
      if (request.get(resource) > 0) {
        copies = Math.min(copies, Math.max(0, amounts.get(resource)) / request.get(resource));
      }
    }
    long gpu = request.get(Resources.GPU);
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
  public List<Integer> pick(Resources request) {
    long gpu = request.get(Resources.GPU);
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
  public List<Integer> pick(Resources request, Comparator<Integer> order) {
    long gpu = request.get(Resources.GPU);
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

  /** Whether the other room has the same CPU, memory, devices and ports. */
  public boolean looksLike(Room other) {
    return amounts.get(Resources.CPU) == other.amounts.get(Resources.CPU)
        && amounts.get(Resources.MEMORY) == other.amounts.get(Resources.MEMORY)
        && Arrays.equals(devices, other.devices)
        && portHolders.equals(other.portHolders);
  }
}
