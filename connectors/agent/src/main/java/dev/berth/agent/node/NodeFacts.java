package dev.berth.agent.node;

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
import org.jspecify.annotations.Nullable;

/**
 * What the node is and has: what the agent finds, with the settings laid over it. Inside a
 * container, CPUs and memory are the container's.
 */
public record NodeFacts(String name, String address, Map<String, Long> capacity, NodeGpus gpus) {

  public static NodeFacts discover(
      @Nullable String name,
      @Nullable String address,
      Map<String, Long> resources,
      Map<String, String> environment) {
    Long gpu = resources.get("gpu");
    List<String> lister =
        Linux.find("nvidia-smi").map(program -> List.of(program, "--list-gpus")).orElse(List.of());
    NodeGpus gpus = NodeGpus.discover(gpu == null ? null : gpu / 1000, environment, lister);
    Map<String, Long> capacity = new TreeMap<>(resources);
    capacity.putIfAbsent("cpu", Runtime.getRuntime().availableProcessors() * 1000L);
    capacity.computeIfAbsent("memory", resource -> memoryBytes());
    capacity.putIfAbsent("gpu", 1000L * gpus.names().size());
    capacity.remove("gpu", 0L);
    return new NodeFacts(
        Objects.requireNonNullElseGet(name, Linux::name),
        Objects.requireNonNullElseGet(address, NodeFacts::routedAddress),
        capacity,
        gpus);
  }

  private static long memoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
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
      return Linux.name();
    } catch (IOException e) {
      return Linux.name();
    }
  }
}
