package dev.berth.engine.resources;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Room that its holder may change. */
public final class MutableRoom extends Room {
  MutableRoom(MutableResources amounts, int[] devices) {
    super(amounts, devices);
  }

  /** An empty node of this capacity. */
  public static MutableRoom of(Resources capacity) {
    int[] devices = new int[(int) (capacity.get(Resources.GPU) / DEVICE)];
    Arrays.fill(devices, DEVICE);
    return new MutableRoom(capacity.copy(), devices);
  }

  public void take(Resources request, List<Integer> onDevices) {
    add(request, onDevices, -1);
  }

  public void give(Resources request, List<Integer> onDevices) {
    add(request, onDevices, 1);
  }

  private void add(Resources request, List<Integer> onDevices, int sign) {
    amounts.add(request, sign);
    for (int i = 0; i < onDevices.size(); i++) {
      int device = onDevices.get(i);
      if (device >= devices.length) {
        devices = Arrays.copyOf(devices, device + 1);
      }
      devices[device] += sign * perDevice(request);
    }
    if (!request.ports.isEmpty()) {
      changePorts(
          holders -> request.ports.forEach(port -> holders.merge(port, -sign, Integer::sum)));
    }
  }

  private void changePorts(Consumer<Map<Integer, Integer>> change) {
    Map<Integer, Integer> holders = new HashMap<>(portHolders);
    change.accept(holders);
    holders.values().removeIf(count -> count == 0);
    portHolders = holders;
  }

  /** Keeps only what the other room has too. */
  public void lowerTo(Room other) {
    amounts.lowerTo(other.amounts);
    for (int device = 0; device < devices.length; device++) {
      devices[device] = Math.min(devices[device], other.device(device));
    }
    if (!other.portHolders.isEmpty()) {
      changePorts(
          holders ->
              other.portHolders.forEach((port, count) -> holders.merge(port, count, Math::max)));
    }
  }

  public void raiseToZero() {
    amounts.raiseTo(Resources.NONE);
    Arrays.setAll(devices, device -> Math.max(0, devices[device]));
    changePorts(holders -> holders.replaceAll((port, count) -> Math.min(1, count)));
  }
}
