package dev.berth.worker;

import dev.berth.avro.Heartbeat;
import dev.berth.schemas.spec.Abilities;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.NodeCheck;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The {@code berth.} keys of a worker's settings, checked.
 *
 * @param self what each of its heartbeats says
 */
record WorkerSettings(String pool, Heartbeat self, long graceMs) {
  private static final int HOST_CHARS = 64;
  private static final int RANDOM_CHARS = 8;

  static WorkerSettings of(Map<String, String> settings, Set<String> handlers) {
    if (handlers.isEmpty()) {
      throw Refusal.invalid("expected at least one handler, found none");
    }
    handlers.forEach(name -> Names.check("handler", name));
    String pool = settings.getOrDefault("berth.pool", "default");
    Names.check("berth.pool", pool);
    String incarnation = UUID.randomUUID().toString();
    Runtime jvm = Runtime.getRuntime();
    Heartbeat self =
        Heartbeat.newBuilder()
            .setNode(
                read(
                    settings,
                    "berth.node",
                    name -> name,
                    () -> host() + "-" + incarnation.substring(0, RANDOM_CHARS)))
            .setIncarnation(incarnation)
            .setSequence(0)
            .setVersion(
                Objects.requireNonNullElse(
                    BerthWorker.class.getPackage().getImplementationVersion(), "dev"))
            .setCapacity(
                Map.of(
                    "cpu",
                        read(
                            settings,
                            "berth.cpu",
                            text -> Quantities.parse("cpu", text),
                            () -> 1000L * jvm.availableProcessors()),
                    "memory",
                        read(
                            settings,
                            "berth.memory",
                            text -> Quantities.parse("memory", text),
                            jvm::maxMemory)))
            .setLabels(read(settings, "berth.labels", WorkerSettings::labels, Map::of))
            .setAbilities(handlers.stream().sorted().map(Abilities::handler).toList())
            .setEphemeral(true)
            .build();
    NodeCheck.check(self);
    return new WorkerSettings(
        pool, self, read(settings, "berth.grace", Durations::parseMs, () -> 20_000L));
  }

  private static <T> T read(
      Map<String, String> settings, String key, Function<String, T> parser, Supplier<T> usual) {
    String text = settings.get(key);
    try {
      return text == null ? usual.get() : parser.apply(text.strip());
    } catch (Refusal refusal) {
      throw refusal.under(key);
    }
  }

  private static Map<String, String> labels(String text) {
    Map<String, String> labels = new TreeMap<>();
    for (String label : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      String[] parts = label.split("=", 2);
      if (parts.length < 2) {
        throw Refusal.invalid("expected labels like zone=a,disk=ssd, found " + Text.quote(label));
      }
      labels.put(parts[0].strip(), parts[1].strip());
    }
    return labels;
  }

  private static String host() {
    try {
      String name = InetAddress.getLocalHost().getHostName().replaceAll("[^A-Za-z0-9._-]", "-");
      return name.substring(0, Math.min(name.length(), HOST_CHARS));
    } catch (UnknownHostException e) {
      return "worker";
    }
  }
}
