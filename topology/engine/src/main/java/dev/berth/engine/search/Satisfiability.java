package dev.berth.engine.search;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.GangStyle;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Quota;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.state.Fit;
import dev.berth.engine.events.Words;
import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.QuotaAmounts;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.GroupInQueue;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Queue;
import dev.berth.engine.state.Shape;
import dev.berth.engine.state.Variant;
import dev.berth.schemas.spec.Abilities;
import dev.berth.schemas.spec.Constraint;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.Text;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether waiting work could ever start as the pool stands, and if not, why in words. */
public final class Satisfiability {
  /** Why work cannot run, what one instance asks for, and what the closest node offers. */
  public record Shortfall(String message, Map<String, Long> asked, Map<String, Long> offered) {}

  private static final int REMEMBERED_SHAPES = 10_000;

  private static final List<Fit> BEST_FIRST =
      List.of(Fit.FITS, Fit.ONLY_DRAINING, Fit.UNSATISFIABLE);

  private final Pool pool;

  /** Explaining looks at every node, and all jobs of a shape get the same answer. */
  private final Map<Shape, Shortfall> byNodes = new HashMap<>();

  private long explainedAt;
  private final Map<GangKind, Fit> gangFits = new HashMap<>();
  private long gangsJudgedAt;

  public Satisfiability(Pool pool) {
    this.pool = pool;
  }

  public static Fit worse(Fit a, Fit b) {
    return a == b || BEST_FIRST.indexOf(a) > BEST_FIRST.indexOf(b) ? a : b;
  }

  public Fit judge(Variant variant) {
    Fit inQueues = inQueues(variant.job, variant.request());
    return inQueues == Fit.UNSATISFIABLE
        ? inQueues
        : worse(inQueues, pool.cluster.judge(variant.shape()));
  }

  /** A percentage shrinks while a drained node is switched off, which must reject nothing. */
  private static Fit inQueues(Job job, Resources request) {
    Fit fit = groupTooSmall(job, request) == null ? Fit.FITS : Fit.UNSATISFIABLE;
    for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
      if (!queue.holds(request)) {
        fit = worse(fit, queue.holdsAfterDrains(request) ? Fit.ONLY_DRAINING : Fit.UNSATISFIABLE);
      }
    }
    return fit;
  }

  /** The fit of a gathering gang's minimum together. A soft gang has its fallback. */
  public Fit judge(Gang gang) {
    Job job = gang.job;
    if (soft(job.spec())) {
      return Fit.FITS;
    }
    Fit inQueues = inQueues(job, gang.total());
    if (inQueues == Fit.UNSATISFIABLE) {
      return inQueues;
    }

    if (gangsJudgedAt != pool.cluster.version() || gangFits.size() > REMEMBERED_SHAPES) {
      gangsJudgedAt = pool.cluster.version();
      gangFits.clear();
    }
    return worse(
        inQueues, gangFits.computeIfAbsent(GangKind.of(gang), kind -> onEmptyNodes(gang, kind)));
  }

  private Fit onEmptyNodes(Gang gang, GangKind kind) {
    if (fitsEmpty(gang, kind, Node::open)) {
      return Fit.FITS;
    }
    boolean anyClosed =
        pool.cluster.nodes().stream().anyMatch(node -> node.expected() && !node.open());
    return anyClosed && fitsEmpty(gang, kind, Node::expected)
        ? Fit.ONLY_DRAINING
        : Fit.UNSATISFIABLE;
  }

  private static boolean soft(JobSpec spec) {
    return spec.getGang().getTimeoutMs() != null && spec.getGang().getStyle() == GangStyle.SOFT;
  }

  private boolean fitsEmpty(Gang gang, GangKind kind, Predicate<Node> usable) {
    Stream<Node> nodes = pool.cluster.nodes().stream().filter(usable);
    List<Variant> roles = gang.job.base();
    if (roles.size() == 1 && kind.onlyRoomMatters()) {
      nodes = nodes.filter(roles.get(0).shape()::fitsEmpty).limit(gang.min());
    }
    return GangFit.alone(gang, pool.effort).fit(nodes.toList(), node -> node.empty(), false)
        != null;
  }

  /** The queue whose max or userMax the request alone exceeds, or null. */
  private static @Nullable Queue tooSmall(Queue leaf, Resources request) {
    for (Queue queue = leaf; queue != null; queue = queue.parent) {
      if (!queue.holds(request)) {
        return queue;
      }
    }
    return null;
  }

  private static @Nullable GroupInQueue groupTooSmall(Job job, Resources request) {
    for (GroupInQueue group : job.user().groups()) {
      if (!group.admits(Resources.NONE, request)) {
        return group;
      }
    }
    return null;
  }

  /** Refuses work that exceeds a maximum given as an amount, which no node can mend. */
  public void checkAmounts(Queue leaf, JobSpec whole, String user) {
    for (Queue queue = leaf; queue != null; queue = queue.parent) {
      checkAmounts(queue, "max", queue.spec().getMax(), whole);
      checkAmounts(queue, "userMax", queue.spec().getUserMax(), whole);
      for (String group : pool.groupsOf(user)) {
        checkAmounts(queue, "groupMax for " + group, queue.spec().getGroupMax().get(group), whole);
      }
    }
  }

  private void checkAmounts(Queue queue, String key, @Nullable Quota quota, JobSpec whole) {
    if (quota == null || quota.getPercent() != null) {
      return;
    }
    QuotaAmounts bound = QuotaAmounts.of(quota.getAmounts(), pool.names);
    List<Resources> requests =
        Specs.tasks(whole).stream()
            .map(task -> pool.names.read(JobSpecs.normalise(task).getResources()))
            .toList();
    for (Resources request : requests) {
      if (!bound.holds(request)) {
        throw new Refusal(
            RejectionCode.UNSATISFIABLE, exceeds("an instance", request, queue, key, bound));
      }
    }
    if (whole.getGang() != null && !soft(whole)) {
      Function<Integer, Resources> requestOf = id -> requests.get(Specs.roleOf(whole, id));
      MutableResources total = new MutableResources();
      Gang.smallest(IdSet.range(0, Specs.instances(whole)), Gang.min(whole), requestOf)
          .forEach(id -> total.add(requestOf.apply(id), 1));
      if (!bound.holds(total)) {
        throw new Refusal(
            RejectionCode.UNSATISFIABLE, exceeds("the gang", total, queue, key, bound));
      }
    }
  }

  private String exceeds(
      String who, Resources request, Queue queue, String key, QuotaAmounts bound) {
    return "%s needs %s, but the %s of queue %s is %s; ask for less or use another queue"
        .formatted(who, words(request), key, queue.path, Words.amounts(pool.names.write(bound)));
  }

  private String words(Resources amounts) {
    return Words.amounts(pool.names.write(amounts));
  }

  /** Explains a job whose waiting work does not fit. */
  public Shortfall explain(Job job) {
    for (Variant variant : job.variants()) {
      if (variant.waiting() && variant.fit() == job.currentFit()) {
        return explain(variant);
      }
    }
    Gang gang = requireNonNull(job.gang());
    Resources total = gang.total();
    String within = gang.within() == null ? "" : " within one " + gang.within();
    String message =
        "the gang needs %s for %s together%s, which %s"
            .formatted(
                words(total),
                Words.count(gang.min() - job.instances.succeeded().size(), "instance"),
                within,
                job.currentFit() == Fit.ONLY_DRAINING
                    ? "fit only with nodes that " + whyClosed()
                    : "the live nodes could not hold even if empty (they have %s in all)"
                        .formatted(words(pool.cluster.capacity())));
    return new Shortfall(
        Objects.requireNonNullElse(overLimit("the gang", job, total), message),
        pool.names.write(total),
        pool.names.write(pool.cluster.capacity()));
  }

  private String whyClosed() {
    List<Node> troubled =
        pool.cluster.nodes().stream()
            .filter(node -> !node.lost() && node.trouble() != null)
            .toList();
    if (troubled.stream().anyMatch(node -> !node.deaf())) {
      return "take no work for now (`berth nodes` says why)";
    }
    return !troubled.isEmpty()
        ? "do not read their placements or are draining"
        : "are draining or drained";
  }

  private @Nullable String overLimit(String who, Job job, Resources request) {
    Queue queue = tooSmall(job.queue(), request);
    if (queue == null) {
      GroupInQueue group = groupTooSmall(job, request);
      return group == null
          ? null
          : exceeds(who, request, group.queue(), "groupMax for " + group.name, group.max());
    }
    return queue.max().holds(request)
        ? exceeds(who, request, queue, "userMax", queue.userMax())
        : exceeds(who, request, queue, "max", queue.max());
  }

  public Shortfall explain(Variant variant) {
    Shape shape = variant.shape();
    if (explainedAt != pool.cluster.version() || byNodes.size() > REMEMBERED_SHAPES) {
      explainedAt = pool.cluster.version();
      byNodes.clear();
    }
    Shortfall nodes = byNodes.computeIfAbsent(shape, this::explainByNodes);
    String overLimit = overLimit("an instance", variant.job, shape.request);
    return overLimit != null && pool.cluster.judge(shape) != Fit.UNSATISFIABLE
        ? new Shortfall(overLimit, nodes.asked(), nodes.offered())
        : nodes;
  }

  private Shortfall explainByNodes(Shape shape) {
    List<Node> all = pool.cluster.nodes().stream().filter(Node::expected).toList();
    List<String> abilities = shape.needs.abilities();
    List<Node> live = all.stream().filter(node -> abilities.stream().allMatch(node::can)).toList();
    if (live.isEmpty() && !(all.isEmpty() && abilities.contains(Abilities.COMMAND))) {
      String lacked =
          abilities.stream()
              .filter(ability -> all.stream().noneMatch(node -> node.can(ability)))
              .findFirst()
              .orElse(abilities.get(abilities.size() - 1));
      return new Shortfall(
          "no live node can " + Abilities.describe(lacked), shape.resources(), Map.of());
    }
    Node closest =
        live.stream()
            .min(
                Comparator.comparing((Node node) -> !shape.matches(node))
                    .thenComparingDouble(node -> missing(shape.request, node)))
            .orElse(null);
    Map<String, Long> offered =
        closest == null ? Map.of() : pool.names.write(closest.empty().amounts());
    String message =
        "an instance needs " + words(shape.request) + ", " + lack(shape, live, closest);
    return new Shortfall(message, shape.resources(), offered);
  }

  /** The largest part of any requested amount that the empty node lacks. */
  private static double missing(Resources request, Node node) {
    return request.copy().add(node.empty().amounts(), -1).dominantShare(request);
  }

  private String lack(Shape shape, List<Node> live, @Nullable Node closest) {
    if (closest == null) {
      return "and the pool has no live node";
    }
    if (shape.fitsEmpty(closest)) {
      return "and fits only on nodes that " + whyClosed() + ", such as " + closest.name;
    }
    Node theirs =
        live.stream()
            .filter(node -> shape.meets(node) && node.empty().fits(shape.request))
            .findFirst()
            .orElse(null);
    if (theirs != null && !shape.mayUse(theirs)) {
      return "and fits only on nodes that are dedicated to other queues, as %s is to %s"
          .formatted(theirs.name, theirs.dedicatedTo().get(0));
    }
    String offer =
        "the closest, %s, has %s".formatted(closest.name, words(closest.empty().amounts()));
    List<String> undeclared =
        pool.names.write(shape.request).keySet().stream()
            .filter(
                name ->
                    live.stream()
                        .allMatch(
                            node -> node.empty().amounts().get(pool.names.indexOf(name)) == 0))
            .toList();
    if (!undeclared.isEmpty()) {
      return "and no live node declares " + String.join(" or ", undeclared) + "; " + offer;
    }
    if (live.stream().anyMatch(shape::meets)) {
      return "and fits no node"
          + (shape.constraints.isEmpty() ? "; " : " that meets its constraints; ")
          + offer;
    }
    List<String> unmet =
        quoted(shape, c -> live.stream().noneMatch(node -> c.matches(node.labels())));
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
