package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.avro.RejectionCode;
import dev.berth.engine.io.NewerFormatException;
import dev.berth.engine.state.Origin;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pools of one partition, and the walls between them. Every call of an engine goes through
 * here, so that whatever one throws is put down to its pool; see {@link Quarantine}.
 *
 * <p>A frozen pool has no engine. Its state stays as it is, its tasks run on, and its commands are
 * rejected as {@code unavailable}.
 */
final class HostedPools {
  private static final Logger LOG = LoggerFactory.getLogger(HostedPools.class);

  /** A transaction that lasts 10 s is aborted, and would then be tried again for ever. */
  private static final long QUESTIONS_MS_PER_COMMIT = 3_000;

  private final SchedulerContext installation;
  private final PartitionStores stores;
  private final Sinks sinks;
  private final Map<String, HostedPool> hosted = new TreeMap<>();
  private final Map<String, String> frozen;

  /** The users' commands that each pool has had since the last commit. */
  private final Map<String, List<InputRecord.Id>> uncommitted = new HashMap<>();

  private long questionsMs;

  HostedPools(
      SchedulerContext installation,
      PartitionStores stores,
      Sinks sinks,
      PartitionsHealth.Report report) {
    this.installation = installation;
    this.stores = stores;
    this.sinks = sinks;
    this.frozen = report.frozen;
  }

  /** Opens a pool from the stores. Opening writes nothing, so a fault here needs no abort. */
  void rebuild(String name) {
    Optional<String> fault = installation.quarantine().frozenBy(name);
    try {
      if (fault.isEmpty()) {
        hosted.put(name, new HostedPool(name, true, stores, sinks, installation));
      }
    } catch (KafkaException | NewerFormatException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError e) {
      LOG.error("Pool {} cannot be opened", name, e);
      fault = Optional.of(SetupException.causeOf(e));
    }
    fault.ifPresent(
        cause ->
            freeze(
                name,
                "its engine failed (%.200s); see the scheduler's log, and restart it to try again"
                    .formatted(cause)));
  }

  void freeze(String name, String cause) {
    String line = "pool %s is frozen, and its tasks run on: %s".formatted(name, cause);
    LOG.error(line);
    hosted.remove(name);
    frozen.put(name, line);
  }

  void apply(InputRecord input, Origin origin, Command command, long timeMs, long nowMs) {
    String name = command.getPool();
    boolean fromUser = command.getHeartbeat() == null && command.getTick() == null;
    Optional<String> obstacle = obstacle(name, input);
    if (obstacle.isPresent()) {
      if (fromUser) {
        CommandCheck.cutEchoes(command);
        CommandCheck.refuse(
            command, origin, new Refusal(RejectionCode.UNAVAILABLE, obstacle.get()), timeMs, sinks);
      }
      return;
    }
    HostedPool pool =
        hosted.computeIfAbsent(
            name, unused -> new HostedPool(name, false, stores, sinks, installation));
    if (command.getWhy() != null || command.getDryRun()) {
      ask(pool, input, origin, command, timeMs);
      return;
    }
    if (command.getTick() != null) {
      pool.ticked(command.getTick(), timeMs, nowMs);
    }
    List<InputRecord.Id> suspects = command.getTick() == null ? List.of(input.id()) : List.of();
    guard(name, suspects, () -> pool.apply(command, origin, timeMs));
    if (fromUser) {
      uncommitted.computeIfAbsent(name, unused -> new ArrayList<>()).add(input.id());
    }
  }

  /** An engine bounds its own questions, but not their passes, nor those of the other pools. */
  private void ask(
      HostedPool pool, InputRecord input, Origin origin, Command question, long timeMs) {
    if (questionsMs >= QUESTIONS_MS_PER_COMMIT) {
      CommandCheck.cutEchoes(question);
      CommandCheck.refuse(
          question,
          origin,
          Refusal.limit("the scheduler is busy with other questions; ask again in a moment"),
          timeMs,
          sinks);
      return;
    }
    String name = question.getPool();
    long startMs = installation.clock().millis();
    // The answer must take in the commands before it, which may still await their pass.
    guard(name, uncommittedOf(name), () -> pool.pass(deadlineNs()));
    guard(name, List.of(input.id()), () -> pool.apply(question, origin, timeMs));
    questionsMs += installation.clock().millis() - startMs;
  }

  private Optional<String> obstacle(String name, InputRecord input) {
    return Optional.ofNullable(frozen.get(name))
        .or(
            () ->
                installation
                    .quarantine()
                    .blame(name, input)
                    .map(
                        "the scheduler failed on this command, or on one that came with it (%.200s); it changed nothing"
                            ::formatted));
  }

  /** Answers a command that was not fit for an engine. */
  void refuse(InputRecord input, Origin origin, Command command, Refusal refusal, long timeMs) {
    String name = command.getPool();
    HostedPool pool = hosted.get(name);
    if (pool != null && pool.exists() && obstacle(name, input).isEmpty()) {
      guard(name, List.of(input.id()), () -> pool.reject(command, origin, refusal, timeMs));
    } else {
      CommandCheck.refuse(command, origin, refusal, timeMs, sinks);
    }
  }

  void vouchFor(Collection<String> nodes, long timeMs) {
    forEach(pool -> pool.vouchFor(nodes, timeMs));
  }

  void vouchFor(String name, Collection<String> nodes, long timeMs) {
    HostedPool pool = hosted.get(name);
    if (pool != null) {
      guard(name, uncommittedOf(name), () -> pool.vouchFor(nodes, timeMs));
    }
  }

  void repeatPlacements() {
    forEach(HostedPool::repeatPlacements);
  }

  boolean haveRepeatedPlacements() {
    return frozen.isEmpty() && hosted.values().stream().noneMatch(HostedPool::isRepeating);
  }

  /** Schedules, publishes and saves. */
  void settle(boolean backlog) {
    long passDeadlineNs = deadlineNs();
    forEach(pool -> pool.pass(passDeadlineNs));
    long statusDeadlineNs = deadlineNs();
    forEach(pool -> pool.publish(statusDeadlineNs, backlog));
    forEach(HostedPool::save);
    hosted.values().removeIf(pool -> !pool.exists());
  }

  /** Sends the ticks that are due, last in a commit. Returns when a pool next has work. */
  long tick(long nowMs) {
    forEach(pool -> pool.tick(nowMs));
    uncommitted.clear();
    questionsMs = 0;
    return hosted.values().stream().mapToLong(HostedPool::nextWorkMs).min().orElse(Long.MAX_VALUE);
  }

  /** When the oldest tick that has not come back was sent. */
  long awaitedSinceMs() {
    return hosted.values().stream()
        .mapToLong(HostedPool::awaitedSinceMs)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private void forEach(Consumer<HostedPool> work) {
    hosted.forEach((name, pool) -> guard(name, uncommittedOf(name), () -> work.accept(pool)));
  }

  private List<InputRecord.Id> uncommittedOf(String name) {
    return uncommitted.getOrDefault(name, List.of());
  }

  private void guard(String name, List<InputRecord.Id> suspects, Runnable work) {
    try {
      work.run();
    } catch (KafkaException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      installation.quarantine().add(name, suspects, e);
      // Streams answers this with an abort and a rebuild, and keeps its thread and its place in the
      // group. Any other exception would leave the partition idle for a whole session.
      throw new TaskMigratedException("the engine of pool " + name + " failed", e);
    }
  }

  private static long deadlineNs() {
    return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(HostedPartition.WORK_MS);
  }
}
