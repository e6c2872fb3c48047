package dev.berth.agent.node;

import dev.berth.avro.TaskSpec;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.IdSet;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The node's range of ports. One block of it is offered to the scheduler for gangs, and named ports
 * come from the rest. The default range is below the one that Linux gives to outgoing connections,
 * so a port that was free when picked is still free when the task listens.
 */
public final class PortRange {
  private static final int GANG_BLOCK = 64;
  private static final int FIRST_UNPRIVILEGED = 1024;
  private static final Pattern RANGE = Pattern.compile("([0-9]{1,5})-([0-9]{1,5})");

  private final int first;
  private final int count;
  private final int gangFirst;
  private final int gangCount;

  /** How many live attempts have each port. */
  private final Map<Integer, Integer> holders = new HashMap<>();

  private int cursor;

  /** The seed keeps agents that share a host apart, and each one's block the same over restarts. */
  public PortRange(String range, long seed) {
    Matcher ends = RANGE.matcher(range);
    first = ends.matches() ? Integer.parseInt(ends.group(1)) : 0;
    count = first == 0 ? 0 : Integer.parseInt(ends.group(2)) - first + 1;
    if (count < 2 || first + count > 65_536) {
      throw new SetupException(
          "expected a range of at least two ports, like 20000-29999, found \"%s\""
              .formatted(range));
    }
    Random random = new Random(seed);
    gangCount = Math.min(GANG_BLOCK, count / 2);
    gangFirst = first + gangCount * random.nextInt(count / gangCount);
    cursor = random.nextInt(count);
  }

  /** Every port of a task, by its name. */
  public Map<String, Integer> assign(TaskSpec task) {
    Map<String, Integer> fixed = task.getFixedPorts();
    fixed.forEach(
        (name, port) -> {
          if (holders.containsKey(port) || !isFree(port)) {
            throw LaunchFailure.ofJob(
                "its port %d is taken on this node%s"
                    .formatted(
                        port, port < FIRST_UNPRIVILEGED ? ", or only root may have it" : ""));
          }
        });
    Map<String, Integer> ports =
        pick(
            task.getPorts().stream().filter(name -> !fixed.containsKey(name)).toList(),
            fixed.values());
    ports.putAll(fixed);
    return ports;
  }

  /** Goes round the range, so that a client of an ended task does not reach a new one. */
  private Map<String, Integer> pick(List<String> names, Collection<Integer> fixed) {
    if (names.size() > count - gangCount) {
      throw LaunchFailure.ofJob(
          "it names %d ports, and the node has %d; give the agent a wider --ports"
              .formatted(names.size(), count - gangCount));
    }
    Map<String, Integer> ports = new LinkedHashMap<>();
    for (int tried = 0; ports.size() < names.size(); tried++) {
      if (tried == count) {
        throw LaunchFailure.ofNode(
            "no port from %d to %d is free; give the agent a wider --ports"
                .formatted(first, first + count - 1));
      }
      cursor = (cursor + 1) % count;
      int port = first + cursor;
      boolean forGangs = port >= gangFirst && port < gangFirst + gangCount;
      if (!forGangs && !fixed.contains(port) && !holders.containsKey(port) && isFree(port)) {
        ports.put(names.get(ports.size()), port);
      }
    }
    return ports;
  }

  public void hold(Collection<Integer> ports) {
    ports.forEach(port -> holders.merge(port, 1, Integer::sum));
  }

  public void release(Collection<Integer> ports) {
    ports.forEach(port -> holders.computeIfPresent(port, (same, n) -> n == 1 ? null : n - 1));
  }

  /** The ports of the block that are free or that a gang here has. */
  public String forGangs() {
    IdSet ports = new IdSet();
    for (int port = gangFirst; port < gangFirst + gangCount; port++) {
      ports.set(port, holders.containsKey(port) || isFree(port));
    }
    return ports.toString();
  }

  /** Binds without listening, so nobody can connect meanwhile. */
  private static boolean isFree(int port) {
    try (Socket socket = new Socket()) {
      socket.setReuseAddress(true);
      socket.bind(new InetSocketAddress(port));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
