package dev.berth.client;

import dev.berth.avro.JobOutcome;
import dev.berth.avro.LogChunk;
import dev.berth.avro.Reply;
import dev.berth.avro.TaskChunk;
import dev.berth.avro.TaskStatus;
import dev.berth.kafka.Reading;
import dev.berth.kafka.Transport;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.wire.Keys;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/** Reads what the topics hold of a job's instances. Each call blocks. */
record JobParts(Transport transport, Reply reply) {
  private static final Duration AGAIN = Duration.ofMillis(100);

  /** Allows for the clocks of brokers and agents. */
  private static final long SKEW_MS = 60_000;

  List<TaskStatus> instances() {
    String prefix = Keys.taskStatusPrefix(reply.getPool(), reply.getJobId());
    String jobKey = Keys.jobStatus(reply.getPool(), reply.getJob());
    Map<Integer, TaskChunk> chunks = new HashMap<>();
    transport.read(
        Reading.of(transport.topics().status())
            .partitionOfPool(reply.getPool())
            .keys(key -> key.startsWith(prefix) || key.equals(jobKey)),
        reply.getSubmittedMs() - SKEW_MS,
        entry -> {
          TaskChunk chunk = entry.value() == null ? null : entry.value().getTasks();
          if (chunk != null && chunk.getJobId() == reply.getJobId()) {
            chunks.put(chunk.getChunk(), chunk);
          }
        });
    return chunks.values().stream()
        .flatMap(chunk -> chunk.getTasks().stream())
        .sorted(Comparator.comparingInt(TaskStatus::getInstance))
        .toList();
  }

  SortedMap<Integer, byte[]> results() {
    SortedMap<Integer, byte[]> results = new TreeMap<>();
    transport.read(
        Reading.of(transport.topics().outcomes())
            .keys(Keys.outcome(reply.getPool(), reply.getJob())::equals),
        reply.getSubmittedMs(),
        entry -> {
          JobOutcome outcome = entry.value();
          if (outcome != null
              && OutcomeWatch.isOfJob(outcome, reply)
              && outcome.getRound() <= reply.getRound()
              && outcome.getResult() != null) {
            results.put(
                Objects.requireNonNullElse(outcome.getInstance(), 0),
                Specs.bytesOf(outcome.getResult()));
          }
        });
    return results;
  }

  /** An attempt's output trails its end, so this waits for the last of it. */
  TaskOutput output(long attemptId, Duration patience) {
    long deadlineNs = System.nanoTime() + patience.toNanos();
    Reading<LogChunk> reading =
        Reading.of(transport.topics().logs())
            .keys(Keys.log(reply.getPool(), reply.getJob())::equals);
    while (true) {
      OutputChunks chunks = new OutputChunks();
      transport.read(
          reading,
          reply.getSubmittedMs() - SKEW_MS,
          entry -> {
            LogChunk chunk = entry.value();
            if (chunk != null
                && chunk.getJobId() == reply.getJobId()
                && chunk.getAttemptId() == attemptId) {
              chunks.add(chunk);
            }
          });
      if (chunks.hasEnded() || System.nanoTime() - deadlineNs > 0) {
        return chunks.output();
      }
      LockSupport.parkNanos(AGAIN.toNanos());
    }
  }
}
