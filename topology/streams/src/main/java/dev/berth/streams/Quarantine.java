package dev.berth.streams;

import dev.berth.schemas.SetupException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers where engines have thrown, across the abort that follows. The commands that were to
 * blame are rejected when they are read again. If that does not help, the pool is frozen until this
 * scheduler is restarted, because each abort also holds up the partition's other pools.
 */
final class Quarantine {
  static final int MAX_FAULTS = 5;

  /** The first may have come from something in the heap, which the rebuild clears. */
  private static final int MAX_UNBLAMED_FAULTS = 2;

  private static final long WINDOW_MS = TimeUnit.MINUTES.toMillis(5);
  private static final Logger LOG = LoggerFactory.getLogger(Quarantine.class);

  private record Fault(long timeMs, Set<InputRecord.Id> suspects, String cause) {}

  private final InstantSource clock;
  private final Map<String, List<Fault>> recent = new ConcurrentHashMap<>();

  Quarantine(InstantSource clock) {
    this.clock = clock;
  }

  void add(String pool, List<InputRecord.Id> suspects, Throwable failure) {
    LOG.error("The engine of pool {} failed; this is a fault in Berth", pool, failure);
    long nowMs = clock.millis();
    List<Fault> faults = new ArrayList<>(recent.getOrDefault(pool, List.of()));
    faults.removeIf(fault -> nowMs - fault.timeMs() > WINDOW_MS);
    faults.add(new Fault(nowMs, Set.copyOf(suspects), SetupException.causeOf(failure)));
    recent.put(pool, List.copyOf(faults));
  }

  /** What the engine threw when it last had this record, if it did. */
  Optional<String> blame(String pool, InputRecord input) {
    List<Fault> faults = recent.get(pool);
    return faults == null
        ? Optional.empty()
        : faults.stream()
            .filter(fault -> fault.suspects().contains(input.id()))
            .map(Fault::cause)
            .findFirst();
  }

  /** What the engine last threw, if the pool has had too many faults to run. */
  Optional<String> frozenBy(String pool) {
    List<Fault> faults = recent.getOrDefault(pool, List.of());
    long unblamed = faults.stream().filter(fault -> fault.suspects().isEmpty()).count();
    return faults.size() >= MAX_FAULTS || unblamed >= MAX_UNBLAMED_FAULTS
        ? Optional.of(faults.get(faults.size() - 1).cause())
        : Optional.empty();
  }
}
