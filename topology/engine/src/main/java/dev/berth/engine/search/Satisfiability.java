package dev.berth.engine.search;

import dev.berth.avro.GangStyle;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Quota;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.state.Fit;
import dev.berth.engine.journal.Words;
import dev.berth.engine.model.Gang;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.JobSpecs;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Bound;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Constraint;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.Text;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether waiting work could ever start as the pool stands, and if not, why in words. */
public final class Satisfiability {
  /** Why work cannot run, what one instance asks for, and what the closest node offers. */
  public record Shortfall(String message, Map<String, Long> asked, Map<String, Long> offered) {}

  private static final int REMEMBERED_SHAPES = 10_000;

  private final Pool pool;

  /** Explaining looks at every node, and all jobs of a shape get the same answer. */
  private final Map<Shape, Shortfall> byNodes = new HashMap<>();

  private long explainedAt;
  private final Map<GangKind, Fit> gangFits = new HashMap<>();
  private long gangsJudgedAt;

  public Satisfiability(Pool pool) {
    this.pool = pool;
  }

  public Fit judge(Variant variant) {
    return tooSmall(variant.job.queue(), variant.request()) != null
        ? Fit.UNSATISFIABLE
        : pool.cluster.judge(variant.shape());
  }

  /** The fit of a gathering gang's minimum together. A soft gang has its fallback. */
  public Fit ofGang(Job job) {
    Gang gang = job.gang;
    if (soft(job.spec)) {
      return Fit.FITS;
    }
    if (tooSmall(job.queue(), gang.total()) != null) {
      return Fit.UNSATISFIABLE;
    }
    Map<Variant, Integer> needs = gang.needs();
    if (gang.judgedAt != pool.cluster.version || !needs.equals(gang.judgedNeeds)) {
      gang.judgedAt = pool.cluster.version;
      gang.judgedNeeds = needs;
      gang.onEmptyNodes = onEmptyNodes(job);
    }
    return gang.onEmptyNodes;
  }

  private Fit onEmptyNodes(Job job) {
    if (gangsJudgedAt != pool.cluster.version || gangFits.size() > REMEMBERED_SHAPES) {
      gangsJudgedAt = pool.cluster.version;
      gangFits.clear();
    }
    return gangFits.computeIfAbsent(GangKind.of(job), kind -> onEmptyNodes(job, kind));
  }

  private Fit onEmptyNodes(Job job, GangKind kind) {
    if (fitsEmpty(job, kind, Node::open)) {
      return Fit.FITS;
    }
    boolean anyClosed =
        pool.cluster.nodes.values().stream().anyMatch(node -> !node.lost && !node.open());
    return anyClosed && fitsEmpty(job, kind, node -> !node.lost)
        ? Fit.ONLY_DRAINING
        : Fit.UNSATISFIABLE;
  }

  private static boolean soft(JobSpec spec) {
    return spec.getGang().getTimeoutMs() != null && spec.getGang().getStyle() == GangStyle.SOFT;
  }

  private boolean fitsEmpty(Job job, GangKind kind, Predicate<Node> usable) {
    Stream<Node> nodes = pool.cluster.nodes.values().stream().filter(usable);
    if (job.base.size() == 1 && kind.onlyRoomMatters()) {
      nodes = nodes.filter(job.base.get(0).shape()::fitsEmpty).limit(job.gang.min());
    }
    return GangFit.alone(job, pool.effort).fit(nodes.toList(), node -> node.empty, false) != null;
  }

  /** The queue whose max or userMax the request alone exceeds, or null. */
  private static @Nullable Queue tooSmall(Queue leaf, Tally request) {
    for (Queue queue = leaf; queue != null; queue = queue.parent) {
      if (!queue.max.holds(request) || !queue.userMax.holds(request)) {
        return queue;
      }
    }
    return null;
  }

  /** Refuses work that exceeds a max or userMax given as an amount, which no node can mend. */
  public void checkAmounts(Queue leaf, JobSpec whole) {
    for (Queue queue = leaf; queue != null; queue = queue.parent) {
      checkAmounts(queue, "max", queue.spec.getMax(), whole);
      checkAmounts(queue, "userMax", queue.spec.getUserMax(), whole);
    }
  }

  private void checkAmounts(Queue queue, String key, @Nullable Quota quota, JobSpec whole) {
    if (quota == null || quota.getPercent() != null) {
      return;
    }
    Bound bound = Bound.of(quota.getAmounts(), pool.names);
    List<Tally> requests =
        JobSpecs.tasks(whole).stream()
            .map(task -> pool.names.read(JobSpecs.normalise(task).getResources()))
            .toList();
    for (Tally request : requests) {
      if (!bound.holds(request)) {
        throw new Refusal(
            RejectionCode.UNSATISFIABLE, exceeds("an instance", request, queue, key, bound));
      }
    }
    if (whole.getGang() != null && !soft(whole)) {
      Integer min = whole.getGang().getMin();
      Tally total = new Tally();
      IntStream.range(0, Specs.instances(whole))
          .mapToObj(id -> requests.get(JobSpecs.roleOf(whole, id)))
          .sorted(Tally.SMALLEST_FIRST)
          .limit(min == null ? Long.MAX_VALUE : min)
          .forEach(request -> total.add(request, 1));
      if (!bound.holds(total)) {
        throw new Refusal(
            RejectionCode.UNSATISFIABLE, exceeds("the gang", total, queue, key, bound));
      }
    }
  }

  private String exceeds(String who, Tally request, Queue queue, String key, Bound bound) {
    return "%s needs %s, but the %s of queue %s is %s; ask for less or use another queue"
        .formatted(who, words(request), key, queue.path, Words.amounts(pool.names.write(bound)));
  }

  private String words(Tally amounts) {
    return Words.amounts(pool.names.write(amounts));
  }

  /** Explains a job whose waiting work does not fit. */
  public Shortfall explain(Job job) {
    for (Variant variant : job.variants) {
      if (variant.waiting && variant.fit == job.judged) {
        return explain(variant);
      }
    }
    Tally total = job.gang.total();
    String within = job.gang.within() == null ? "" : " within one " + job.gang.within();
    String message =
        "the gang needs %s for %s together%s, which %s"
            .formatted(
                words(total),
                Words.count(job.gang.min() - job.instances.succeeded.size(), "instance"),
                within,
                job.judged == Fit.ONLY_DRAINING
                    ? "fit only with nodes that " + whyClosed()
                    : "the live nodes could not hold even if empty (they have %s in all)"
                        .formatted(words(pool.cluster.capacity)));
    return new Shortfall(
        Objects.requireNonNullElse(overLimit("the gang", job.queue(), total), message),
        pool.names.write(total),
        pool.names.write(pool.cluster.capacity));
  }

  private String whyClosed() {
    return pool.cluster.nodes.values().stream().anyMatch(node -> node.deaf && !node.lost)
        ? "do not read their placements or are draining"
        : "are draining or drained";
  }

  private @Nullable String overLimit(String who, Queue leaf, Tally request) {
    Queue queue = tooSmall(leaf, request);
    if (queue == null) {
      return null;
    }
    return queue.max.holds(request)
        ? exceeds(who, request, queue, "userMax", queue.userMax)
        : exceeds(who, request, queue, "max", queue.max);
  }

  public Shortfall explain(Variant variant) {
    Shape shape = variant.shape();
    if (explainedAt != pool.cluster.version || byNodes.size() > REMEMBERED_SHAPES) {
      explainedAt = pool.cluster.version;
      byNodes.clear();
    }
    Shortfall nodes = byNodes.computeIfAbsent(shape, this::explainByNodes);
    String overLimit = overLimit("an instance", variant.job.queue(), shape.request);
    return overLimit != null && pool.cluster.judge(shape) != Fit.UNSATISFIABLE
        ? new Shortfall(overLimit, nodes.asked(), nodes.offered())
        : nodes;
  }

  private Shortfall explainByNodes(Shape shape) {
    List<Node> live = pool.cluster.nodes.values().stream().filter(node -> !node.lost).toList();
    Node closest =
        live.stream()
            .min(
                Comparator.comparing((Node node) -> !shape.matches(node))
                    .thenComparingDouble(node -> missing(shape.request, node)))
            .orElse(null);
    Map<String, Long> offered =
        closest == null ? Map.of() : pool.names.write(closest.empty.amounts());
    String message =
        "an instance needs " + words(shape.request) + ", " + lack(shape, live, closest);
    return new Shortfall(message, shape.resources(), offered);
  }

  /** The largest part of any requested amount that the empty node lacks. */
  private static double missing(Tally request, Node node) {
    return request.copy().add(node.empty.amounts(), -1).dominantShare(request);
  }

  private String lack(Shape shape, List<Node> live, @Nullable Node closest) {
    if (closest == null) {
      return "and the pool has no live node";
    }
    if (shape.fitsEmpty(closest)) {
      return "and fits only on nodes that " + whyClosed() + ", such as " + closest.name;
    }
    String offer =
        "the closest, %s, has %s".formatted(closest.name, words(closest.empty.amounts()));
    List<String> undeclared =
        pool.names.write(shape.request).keySet().stream()
            .filter(name -> pool.cluster.capacity.get(pool.names.indexOf(name)) == 0)
            .toList();
    if (!undeclared.isEmpty()) {
      return "and no live node declares " + String.join(" or ", undeclared) + "; " + offer;
    }
    if (shape.matches(closest)) {
      return "and fits no node"
          + (shape.constraints.isEmpty() ? "; " : " that meets its constraints; ")
          + offer;
    }
    List<String> unmet =
        quoted(shape, c -> live.stream().noneMatch(node -> c.matches(node.labels)));
    return "and no live node meets "
        + (unmet.isEmpty()
            ? "all of " + Words.some(quoted(shape, c -> true), 5)
            : Words.some(unmet, 5))
        + "; "
        + offer;
  }

  private static List<String> quoted(Shape shape, Predicate<Constraint> which) {
    return shape.constraints.stream()
        .filter(which)
        .map(c -> '"' + Text.clip(c.text(), 200) + '"')
        .toList();
  }
}
