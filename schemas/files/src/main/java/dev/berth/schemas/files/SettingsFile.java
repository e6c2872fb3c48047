package dev.berth.schemas.files;

import dev.berth.avro.JobSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The keys that {@code berth set} takes, with the values that they have in a job file. */
public final class SettingsFile {
  private static final List<String> KEYS =
      List.of("timeLimit", "maxRunning", "priority", "retries", "labels", "queue");

  private SettingsFile() {}

  /** Refuses any other key but {@code others}, which the caller reads. */
  public static JobSettings from(Value keys, String... others) {
    keys.allowOnly(Stream.concat(KEYS.stream(), Stream.of(others)).toList());
    JobSettings settings = JobSettings.newBuilder().build();
    keys.ifPresent("timeLimit", limit -> settings.setTimeLimitMs(timeLimitMs(limit)));
    keys.ifPresent("maxRunning", most -> settings.setMaxRunning(maxRunning(most)));
    keys.ifPresent("priority", priority -> settings.setPriority(priority.integer()));
    keys.ifPresent("retries", retries -> settings.setRetries(retries.integer()));
    keys.ifPresent("queue", queue -> settings.setQueue(queue.text()));
    Map<String, String> labels = new LinkedHashMap<>();
    keys.ifPresent(
        "labels",
        all ->
            all.members()
                .forEach((key, value) -> labels.put(key, value.isNull() ? "" : value.text())));
    settings.setLabels(labels);
    return settings;
  }

  private static long timeLimitMs(Value limit) {
    Long limitMs = limit.durationOrNeverMs();
    if (limitMs != null && limitMs < 1) {
      throw limit.refusal("expected a duration above 0, or `none`");
    }
    return limitMs == null ? 0 : limitMs;
  }

  private static int maxRunning(Value most) {
    if (most.text().equals("all") || most.text().equals("none")) {
      return 0;
    }
    if (most.integer() < 1) {
      throw most.refusal("expected at least 1, or `all`; `berth hold` lets nothing start");
    }
    return most.integer();
  }
}
