package dev.berth.engine.resources;

import java.util.Arrays;
import java.util.List;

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
  }

  /** Keeps only what the other room has too. */
  public void lowerTo(Room other) {
    amounts.lowerTo(other.amounts);
    for (int device = 0; device < devices.length; device++) {
      devices[device] = Math.min(devices[device], other.device(device));
    }
  }

  public void raiseToZero() {
    amounts.raiseTo(Resources.NONE);
    Arrays.setAll(devices, device -> Math.max(0, devices[device]));
  }
}
