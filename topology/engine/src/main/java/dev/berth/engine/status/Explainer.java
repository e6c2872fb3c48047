package dev.berth.engine.status;

import dev.berth.avro.Explanation;
import dev.berth.avro.GangStyle;
import dev.berth.avro.NodeCause;
import dev.berth.avro.NodeState;
import dev.berth.avro.Reason;
import dev.berth.avro.Waiting;
import dev.berth.engine.jobs.Returns;
import dev.berth.engine.journal.Words;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Reservation;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.queues.Order;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Constraint;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Answers {@code why}: the cause with figures, what each node lacks, and the place in line. */
public final class Explainer {
  private static final int EXAMPLES = 3;

  /** Why a node will not do, to be said of one node and of several. */
  private record Obstacle(String ofOne, String ofMany, int resource) {
    Obstacle(String ofOne, String ofMany) {
      this(ofOne, ofMany, -1);
    }
  }

  private static final Obstacle NONE =
      new Obstacle("has room for one instance", "have room for one instance");

  private final Pool pool;
  private final Order order;
  private final Reasons reasons;

  public Explainer(Pool pool, Order order, Reasons reasons) {
    this.pool = pool;
    this.order = order;
    this.reasons = reasons;
  }

  public Explanation explain(Job job, @Nullable String nodeName) {
    Node only = nodeName == null ? null : pool.knownNode(nodeName);
    Explanation answer =
        new Explanation(
            null, "", new ArrayList<>(), Map.of(), null, new ArrayList<>(), List.of(), null);
    Waiting waiting = reasons.describe(job);
    if (waiting == null) {
      answer.setSummary(job.name + ": " + nothingWaits(job));
      if (only != null) {
        describeNode(answer, job.base.get(0), only);
      }
      return answer;
    }
    Reason reason = waiting.getReason();
    Variant variant = reasons.subject(job, reason);
    answer.setReason(reason);
    answer.setNeeds(variant.shape().resources());
    answer.setPlaceInLine(variant.inLine ? order.jobsAhead(variant) + 1 : null);
    pool.effort.spend(
        (long) pool.cluster.nodes.size() * (2 + variant.shape().constraints.size())
            + Objects.requireNonNullElse(answer.getPlaceInLine(), 0));
    answer.setSummary(summary(job, answer));
    List<String> details = answer.getDetails();
    boolean forRoom = reason == Reason.NO_ROOM || reason == Reason.RESERVED;
    if (!forRoom || !variant.inLine || job.gang.gathering()) {
      details.add(waiting.getMessage());
    }
    if (reason != Reason.UNSATISFIABLE) {
      details.add(
          "needs "
              + Words.amounts(answer.getNeeds())
              + (job.gang.gathering() ? " for each instance" : ""));
    }
    describeUse(details, job, variant);
    if (only != null) {
      describeNode(answer, variant, only);
    } else if (forRoom || reason == Reason.UNSATISFIABLE) {
      describeNodes(answer, variant);
    }
    describeReservation(answer, job);
    describeClocks(details, job, reason);
    return answer;
  }

  private String nothingWaits(Job job) {
    if (job.verdict != null) {
      return (job.ended() ? "" : "ending as ")
          + Codes.of(job.verdict)
          + (job.message.isEmpty() ? "" : "; " + job.message);
    }
    if (job.nextRunMs != Time.NEVER) {
      return "its next run is due in " + Words.span(job.nextRunMs - pool.nowMs);
    }
    String update =
        job.rollout != null && job.rollout.open()
            ? "; its update is " + Codes.of(job.rollout.state())
            : "";
    return "nothing waits; %d of %s running%s"
        .formatted(
            job.instances.running.size(),
            Words.count(job.instances.ids.size(), "instance"),
            update);
  }

  private static String summary(Job job, Explanation answer) {
    int waiting = job.instances.waiting();
    String who =
        waiting > 0
            ? waiting + " of " + Words.count(job.instances.ids.size(), "instance")
            : job.spec.getCron() != null ? "its runs are" : "its update is";
    String place =
        answer.getPlaceInLine() == null
            ? ""
            : ", " + Words.ordinal(answer.getPlaceInLine()) + " in queue " + job.queue().path;
    return "%s: %s waiting (%s)%s".formatted(job.name, who, Codes.of(answer.getReason()), place);
  }

  private void describeUse(List<String> details, Job job, Variant variant) {
    Caps.Block block = Reasons.block(job, variant);
    if (block != null && block.reason() != Reason.JOB_LIMIT) {
      String who =
          block.reason() == Reason.USER_LIMIT ? job.spec.getUser() + " in queue " : "queue ";
      details.add(
          who
              + block.queue().path
              + " uses "
              + Words.amounts(pool.names.write(block.account().used)));
    }
  }

  private List<Obstacle> obstacles(Variant variant, Node node) {
    List<Obstacle> found = new ArrayList<>();
    if (node.deaf && node.state() == NodeState.READY) {
      found.add(new Obstacle("does not read its placements", "do not read their placements"));
    } else if (!node.open()) {
      String state = Codes.of(node.state());
      found.add(new Obstacle("is " + state, "are " + state));
    }
    for (Constraint constraint : variant.shape().constraints) {
      if (!constraint.matches(node.labels)) {
        String text = '"' + Text.clip(constraint.text(), 200) + '"';
        found.add(new Obstacle("fails " + text, "fail " + text));
      }
    }
    String within = variant.job.gang.within();
    if (within != null && !node.labels.containsKey(within)) {
      found.add(new Obstacle("has no label " + within, "have no label " + within));
    }
    for (String name : new TreeSet<>(variant.shape().resources().keySet())) {
      int resource = pool.names.indexOf(name);
      if (variant.request().get(resource) > Math.max(0, free(node, resource))) {
        found.add(new Obstacle("lacks " + name, "lack " + name, resource));
      }
    }
    if (!variant.job.allows(variant, node)) {
      found.add(new Obstacle("would break maxPer or within", "would break maxPer or within"));
    }
    boolean holder = pool.reservation != null && pool.reservation.holder().job == variant.job;
    long endsByMs = holder ? Time.NONE : variant.shape().endsBy(pool.nowMs);
    if (found.isEmpty() && !node.roomFor(endsByMs).fits(variant.request())) {
      found.add(new Obstacle("keeps its room for another task", "keep their room for other tasks"));
    }
    return found.isEmpty() ? List.of(NONE) : found;
  }

  private static long free(Node node, int resource) {
    return resource == Tally.GPU ? node.free.largestGpu() : node.free.amounts().get(resource);
  }

  private String amount(Node node, int resource) {
    return Quantities.brief(pool.names.nameOf(resource), Math.max(0, free(node, resource)));
  }

  private void describeNode(Explanation answer, Variant variant, Node node) {
    for (Obstacle obstacle : obstacles(variant, node)) {
      answer.getCauses().add(new NodeCause(obstacle.ofMany(), 1, List.of(node.name)));
      String figures =
          obstacle.resource() < 0 ? "" : " (free: " + amount(node, obstacle.resource()) + ")";
      answer.getDetails().add(node.name + " " + obstacle.ofOne() + figures);
    }
  }

  /** What a node lacks is left out if the node is closed or excluded anyway. */
  private void describeNodes(Explanation answer, Variant variant) {
    Map<Obstacle, List<Node>> byObstacle = new LinkedHashMap<>();
    for (Node node : pool.cluster.nodes.values()) {
      boolean excluded = !node.open() || !variant.shape().matches(node);
      for (Obstacle obstacle : obstacles(variant, node)) {
        if (!excluded || obstacle.resource() < 0) {
          byObstacle.computeIfAbsent(obstacle, o -> new ArrayList<>()).add(node);
        }
      }
    }
    StringJoiner line =
        new StringJoiner(", ", Words.count(pool.cluster.nodes.size(), "node") + ": ", "");
    byObstacle.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> -entry.getValue().size()))
        .forEach(entry -> line.add(describeGroup(answer, entry.getKey(), entry.getValue())));
    answer
        .getDetails()
        .add(
            byObstacle.isEmpty()
                ? "the pool has no nodes; start one with `berth agent`"
                : line.toString());
  }

  private String describeGroup(Explanation answer, Obstacle obstacle, List<Node> nodes) {
    int resource = obstacle.resource();
    if (resource >= 0) {
      nodes.sort(Comparator.comparingLong(node -> -free(node, resource)));
    }
    List<String> examples = nodes.stream().limit(EXAMPLES).map(node -> node.name).toList();
    answer.getCauses().add(new NodeCause(obstacle.ofMany(), nodes.size(), examples));
    String note =
        resource >= 0
            ? "most free: " + amount(nodes.get(0), resource) + ", on " + examples.get(0)
            : String.join(", ", examples) + (nodes.size() > EXAMPLES ? ", ..." : "");
    return "%d %s (%s)"
        .formatted(nodes.size(), nodes.size() == 1 ? obstacle.ofOne() : obstacle.ofMany(), note);
  }

  private void describeReservation(Explanation answer, Job job) {
    Reservation reservation = pool.reservation;
    if (reservation == null) {
      return;
    }
    List<String> nodes =
        reservation.spots().stream().map(spot -> spot.node().name).distinct().sorted().toList();
    boolean known = reservation.startMs() != Time.NONE;
    String span = known ? Words.span(reservation.startMs() - pool.nowMs) : "";
    if (reservation.holder().job == job) {
      answer.setReservedNodes(nodes);
      answer.setExpectedStartMs(known ? Math.max(pool.nowMs, reservation.startMs()) : null);
      answer
          .getDetails()
          .add(
              "reserved on "
                  + Words.some(nodes, 5)
                  + (known
                      ? "; starts within " + span
                      : "; starts when tasks with no time limit end"));
    } else if (answer.getReason() == Reason.RESERVED) {
      answer
          .getDetails()
          .add(
              "room on %s is reserved for %s%s"
                  .formatted(
                      Words.some(nodes, 5),
                      reservation.holder().job.name,
                      known ? "; a timeLimit under " + span + " would fit before it" : ""));
    }
  }

  private void describeClocks(List<String> details, Job job, Reason reason) {
    long returnAtMs = Returns.returnAtMs(pool, job);
    if (returnAtMs != Time.NEVER) {
      details.add(
          "it is given back in " + Words.span(returnAtMs - pool.nowMs) + " unless that changes");
    }
    if (reason == Reason.BACKOFF) {
      details.add(
          "the next try is in "
              + Words.span(job.instances.backingOff.first().backoffUntilMs - pool.nowMs));
    }
    long timeoutMs = job.gang.timeoutAtMs();
    if (timeoutMs != Time.NEVER) {
      boolean soft = job.spec.getGang().getStyle() == GangStyle.SOFT;
      details.add(
          "the gang "
              + (soft ? "falls back" : "is rejected")
              + " in "
              + Words.span(timeoutMs - pool.nowMs));
    }
  }
}
