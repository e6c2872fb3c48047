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
   * @param submittedMs 0 if it is not known
   */
  record Target(@Nullable Long jobId, long sequence, long submittedMs) {}

  private record Sent(boolean submits, CompletableFuture<Reply> answer) {}

  private final String pool;
  private final Map<String, List<Sent>> inFlight = new HashMap<>();
  private final Map<String, Target> last = new LinkedHashMap<>();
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

  synchronized Target of(Reply reply) {
    return new Target(
        reply.getJobId(), Math.max(sequence, reply.getSequence()), reply.getSubmittedMs());
  }

  /** Status that is shown from now on is at least as new as this event. */
  synchronized void reach(long event) {
    sequence = Math.max(sequence, event);
  }

  private synchronized Target target(String name, List<Sent> answered) {
    List<CompletableFuture<Reply>> submissions =
        answered.stream().filter(Sent::submits).map(Sent::answer).toList();
    if (submissions.isEmpty()) {
      Target known = last.getOrDefault(name, new Target(null, 0, 0));
      return new Target(known.jobId(), sequence, known.submittedMs());
    }
    // The last that was accepted; if none was, joining throws the cause.
    CompletableFuture<Reply> chosen =
        submissions.stream()
            .reduce((earlier, later) -> later.isCompletedExceptionally() ? earlier : later)
            .orElseThrow();
    return of(chosen.join());
  }

  private synchronized Reply note(Reply reply) {
    reach(reply.getSequence());
    if (reply.getJobId() != null) {
      last.remove(reply.getJob());
      last.put(reply.getJob(), of(reply));
      if (last.size() > MOST_NAMES) {
        last.remove(last.keySet().iterator().next());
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
