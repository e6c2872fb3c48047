package dev.berth.importers;

import dev.berth.avro.QueueSpec;
import dev.berth.schemas.spec.Limits;

/**
 * The lifetimes of applications in a YARN queue, in seconds, with 0 for none. A child may lift its
 * parent's maximum, which it cannot in Berth, so only leaves get time limits.
 */
record YarnLifetimes(long defaultSeconds, long maxSeconds) {
  static final YarnLifetimes NONE = new YarnLifetimes(0, 0);

  /** Those of a child. A negative value inherits, and 0 lifts what would be inherited. */
  YarnLifetimes below(YarnSettings settings, String yarnPath, Warnings warnings) {
    HadoopProperty ownMax = settings.of(yarnPath, "maximum-application-lifetime");
    HadoopProperty ownDefault = settings.of(yarnPath, "default-application-lifetime");
    long max = maxSeconds;
    if (ownMax != null && seconds(ownMax) >= 0) {
      max = seconds(ownMax);
      if (max > 0) {
        warnings.add(
            ownMax.line(),
            ownMax.name()
                + ": maxTimeLimit binds each attempt of a batch job, and no service; a job that asks for more is rejected, where YARN cuts it short");
      }
    }
    if (ownDefault == null || seconds(ownDefault) < 0) {
      return new YarnLifetimes(max == 0 ? defaultSeconds : Math.min(defaultSeconds, max), max);
    }
    long usual = seconds(ownDefault);
    if (max > 0 && usual > max) {
      throw ownDefault.expected("at most the maximum-application-lifetime, " + max);
    }
    return new YarnLifetimes(usual == 0 ? max : usual, max);
  }

  void fill(QueueSpec leaf) {
    if (maxSeconds > 0) {
      leaf.setMaxTimeLimitMs(maxSeconds * 1000);
    }
    if (defaultSeconds > 0 && defaultSeconds != maxSeconds) {
      leaf.setDefaultTimeLimitMs(defaultSeconds * 1000);
    }
  }

  private static long seconds(HadoopProperty setting) {
    return setting.value().isEmpty()
        ? -1
        : Math.min((long) Math.ceil(setting.number()), Limits.DURATION_MS / 1000);
  }
}
