package dev.berth.agent;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the node is and has: what the agent finds, with the settings laid over it. Inside a
 * container, CPUs and memory are the container's.
 *
 * @param gpuNames what CUDA calls each device that the scheduler knows by its position
 */
record NodeFacts(String name, String address, Map<String, Long> capacity, List<String> gpuNames) {

  static NodeFacts discover(AgentSettings settings, Map<String, String> environment) {
    String visible = environment.get("CUDA_VISIBLE_DEVICES");
    List<String> gpuNames =
        visible == null
            ? List.of()
            : Stream.of(visible.split(","))
                .map(String::strip)
                .takeWhile(name -> !name.isEmpty() && !name.startsWith("-"))
                .toList();
    Map<String, Long> capacity = new TreeMap<>(settings.resources());
    capacity.putIfAbsent("cpu", Runtime.getRuntime().availableProcessors() * 1000L);
    capacity.computeIfAbsent("memory", resource -> memoryBytes());
    capacity.computeIfAbsent(
        "gpu", resource -> 1000 * (visible == null ? installedGpus() : gpuNames.size()));
    capacity.remove("gpu", 0L);
    return new NodeFacts(
        Objects.requireNonNullElseGet(settings.node(), Host::name),
        Objects.requireNonNullElseGet(settings.address(), NodeFacts::routedAddress),
        capacity,
        gpuNames);
  }

  String gpuName(int device) {
    return device >= 0 && device < gpuNames.size() ? gpuNames.get(device) : String.valueOf(device);
  }

  private static long memoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  private static long installedGpus() {
    return Host.find("nvidia-smi")
        .flatMap(program -> Host.run(new ProcessBuilder(program, "--list-gpus")))
        .map(listing -> listing.lines().filter(line -> line.startsWith("GPU ")).count())
        .orElse(0L);
  }

  /** A host's name often resolves to loopback, so this asks which interface leads out. */
  private static String routedAddress() {
    try {
      for (String route : Files.readAllLines(Path.of("/proc/net/route"))) {
        String[] fields = route.split("\\s+", -1);
        boolean isDefault = fields.length > 1 && fields[1].equals("00000000");
        NetworkInterface device = isDefault ? NetworkInterface.getByName(fields[0]) : null;
        if (device != null) {
          for (InetAddress address : device.inetAddresses().toList()) {
            if (address instanceof Inet4Address) {
              return address.getHostAddress();
            }
          }
        }
      }
      return Host.name();
    } catch (IOException e) {
      return Host.name();
    }
  }
}
