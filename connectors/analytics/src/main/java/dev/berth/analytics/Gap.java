package dev.berth.analytics;

import dev.berth.schemas.spec.Text;
import java.time.Instant;

/** Events of one pool that an export never saw, known by their sequence numbers. */
record Gap(String pool, long firstSequence, long lastSequence, long resumedAtMs) {
  String warning() {
    return "pool %s: retention dropped events %s to %s, from before %s, which were never exported"
        .formatted(
            Text.printable(pool), firstSequence, lastSequence, Instant.ofEpochMilli(resumedAtMs));
  }
}
