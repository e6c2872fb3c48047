package dev.berth.client;

import dev.berth.avro.Command;
import dev.berth.avro.Reply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Which job a name means to one client: the one that its last command of that name acted on. */
final class OwnJobs {
  /** As many as a pool keeps ended jobs. */
  private static final int MOST_NAMES = 100_000;

  /**
   * @param jobId null for whichever job has the name
   * @param sequence status that is older than this event is not to be shown
   */
  record Target(@Nullable Long jobId, long sequence) {}

  private record Sent(boolean submits, CompletableFuture<Reply> answer) {}

  private final String pool;
  private final Map<String, List<Sent>> inFlight = new HashMap<>();
  private final Map<String, Long> ids = new LinkedHashMap<>();
  private long sequence;

  OwnJobs(String pool) {
    this.pool = pool;
  }

  /** Gives the same answer, once {@link #resolve} knows of it. */
  CompletableFuture<Reply> track(Command command, CompletableFuture<Reply> answer) {
    if (!command.getPool().equals(pool)) {
      return answer;
    }
    String name = jobOf(command);
    Sent sent = new Sent(command.getSubmit() != null, answer.thenApply(this::note));
    if (name.isEmpty() || command.getDryRun()) {
      return sent.answer();
    }
    synchronized (this) {
      inFlight.computeIfAbsent(name, unused -> new ArrayList<>()).add(sent);
    }
    // Not the caller's own future, which it may cancel.
    return sent.answer().whenComplete((reply, failure) -> land(name, sent)).copy();
  }

  /** Waits for the commands under way for that name. It fails if their submissions all do. */
  synchronized CompletableFuture<Target> resolve(String name) {
    List<Sent> awaited = List.copyOf(inFlight.getOrDefault(name, List.of()));
    return CompletableFuture.allOf(
            awaited.stream().map(Sent::answer).toArray(CompletableFuture<?>[]::new))
        .handle((done, failure) -> target(name, awaited));
  }

  synchronized long sequence() {
    return sequence;
  }

  private synchronized Target target(String name, List<Sent> answered) {
    List<CompletableFuture<Reply>> submissions =
        answered.stream().filter(Sent::submits).map(Sent::answer).toList();
    if (submissions.isEmpty()) {
      return new Target(ids.get(name), sequence);
    }
    // The last that was accepted; if none was, joining throws the cause.
    CompletableFuture<Reply> chosen =
        submissions.stream()
            .reduce((earlier, later) -> later.isCompletedExceptionally() ? earlier : later)
            .orElseThrow();
    return new Target(chosen.join().getJobId(), sequence);
  }

  private synchronized Reply note(Reply reply) {
    sequence = Math.max(sequence, reply.getSequence());
    if (reply.getJobId() != null) {
      ids.remove(reply.getJob());
      ids.put(reply.getJob(), reply.getJobId());
      if (ids.size() > MOST_NAMES) {
        ids.remove(ids.keySet().iterator().next());
      }
    }
    return reply;
  }

  private synchronized void land(String name, Sent sent) {
    inFlight.computeIfPresent(name, (key, all) -> all.remove(sent) && all.isEmpty() ? null : all);
  }

  private static String jobOf(Command command) {
    if (command.getSubmit() != null) {
      return command.getSubmit().getJob().getName();
    }
    if (command.getUpdate() != null) {
      return command.getUpdate().getJob().getName();
    }
    return command.getChange() == null ? "" : command.getChange().getJob();
  }
}
