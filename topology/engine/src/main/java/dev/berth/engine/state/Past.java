package dev.berth.engine.state;

import dev.berth.avro.state.StoredPast;
import dev.berth.engine.resources.ResourceNames;
import dev.berth.engine.resources.Resources;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The past use of a queue, or of a user in a leaf: its mean use, in which a moment one half-life
 * ago counts half. It is written only when the use changes, and worked out from there for any later
 * time.
 */
public final class Past {
  /** After so many half-lives with no use, what is left counts as nothing. */
  static final int FORGOTTEN_AFTER = 16;

  private static final double[] NONE = {};

  public final String queue;
  public final @Nullable String user;

  // Durable.
  private double[] mean = NONE;
  long atMs;

  // Derived.
  /** Its account's own, which keeps changing. */
  Resources used = Resources.NONE;

  boolean kept;
  boolean unsaved;
  boolean unpublished;
  private long weighedSpanMs;
  private long weighedHalfLifeMs;
  private double weight = 1;

  Past(String queue, @Nullable String user) {
    this.queue = queue;
    this.user = user;
  }

  static Past of(StoredPast stored, ResourceNames names) {
    Past past = new Past(stored.getQueue(), stored.getUser());
    past.atMs = stored.getAtMs();
    stored
        .getMean()
        .forEach(
            (name, amount) -> {
              int resource = names.indexOf(name);
              past.grow(resource + 1);
              past.mean[resource] = amount;
            });
    return past;
  }

  StoredPast toStored(ResourceNames names) {
    return new StoredPast(queue, user, mean(names), atMs);
  }

  String key() {
    return EntryKeys.past(queue, user);
  }

  public Map<String, Double> mean(ResourceNames names) {
    Map<String, Double> byName = new TreeMap<>();
    for (int resource = 0; resource < mean.length; resource++) {
      if (mean[resource] != 0) {
        byName.put(names.nameOf(resource), mean[resource]);
      }
    }
    return byName;
  }

  public long atMs() {
    return atMs;
  }

  public Resources used() {
    return used;
  }

  /** Whether the pool stores it. One that has never had any use, or has faded, is not. */
  public boolean kept() {
    return kept;
  }

  private void grow(int size) {
    if (mean.length < size) {
      mean = Arrays.copyOf(mean, size);
    }
  }

  void advanceTo(long timeMs, long halfLifeMs) {
    grow(used.size());
    for (int resource = 0; resource < mean.length; resource++) {
      mean[resource] = at(resource, timeMs, halfLifeMs);
    }
    atMs = timeMs;
  }

  void clear() {
    mean = NONE;
  }

  /**
   * The mean at a time. For one before its last change, the mean is scaled up by as much as it
   * would fade in between, so that all compare as of one time however lately each has changed.
   */
  double at(int resource, long timeMs, long halfLifeMs) {
    long spanMs = timeMs - atMs;
    if (!kept || (resource >= mean.length && used.get(resource) == 0)) {
      return 0;
    }
    if (spanMs != weighedSpanMs || halfLifeMs != weighedHalfLifeMs) {
      weighedSpanMs = spanMs;
      weighedHalfLifeMs = halfLifeMs;
      weight = StrictMath.pow(0.5, (double) spanMs / halfLifeMs);
    }
    double before = resource < mean.length ? mean[resource] * weight : 0;
    return spanMs <= 0 ? before : before + (double) used.get(resource) * (1 - weight);
  }
}
