package dev.berth.benchmarks.engine;

import dev.berth.avro.JobSpec;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.core.Samples;
import dev.berth.benchmarks.load.LoadCommands;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/** What many queues and users add to a placement, and what a backlog adds to losing a node. */
@Command(name = "queues", description = "1,000 queues and 10,000 users against one of each.")
public final class QueuesBenchmark extends Benchmark {
  private static final int WARM_UP_ROUNDS = 5;
  private static final int TASKS_PER_JOB = 5;
  private static final int LEAVES_PER_PARENT = 25;
  private static final int SHAPES = 100;
  private static final int LOSSES = 60;

  @Override
  protected void measure(Figures report) {
    Samples many = new Samples();
    Samples one = new Samples();
    Samples remembering = new Samples();
    for (int round = -WARM_UP_ROUNDS; round < roundsOr(9); round++) {
      double manyUs = placementUs(sized(1_000), sized(10_000), false);
      double rememberingUs = placementUs(sized(1_000), sized(10_000), true);
      double oneUs = placementUs(1, 1, false);
      if (round >= 0) {
        remembering.add(rememberingUs);
        many.add(manyUs);
        one.add(oneUs);
      }
    }
    report.show("a placement, 1,000 queues and 10,000 users", many, "us");
    report.show("a placement, one of each", one, "us");
    report.show("a placement among the many, with halfLife and groups", remembering, "us");
    report.putRatio("placementCostRatio", many, one);
    report.putRatio("sharesCostRatio", remembering, many);
    measureNodeLoss(report);
  }

  /** The same jobs on both sides. Only their queues and users differ. */
  private double placementUs(int queues, int users, boolean shares) {
    int jobs = sized(10_000);
    TimedEngine rig =
        new TimedEngine(sized(1_000), shares ? withShares(tree(queues), users) : tree(queues));
    for (int i = 0; i < jobs; i++) {
      JobSpec job =
          LoadCommands.job("j" + i, TASKS_PER_JOB, 1_000, 1 + i % 4)
              .setQueue(leaf(i % queues))
              .setUser("u" + i % users)
              .build();
      rig.apply(LoadCommands.submit(job, ""));
    }
    Jvm.collectGarbage();
    rig.takeSeconds();
    rig.schedule();
    Miscount.expect("placements", (long) jobs * TASKS_PER_JOB, rig.ledger.starts());
    return rig.takeSeconds() * 1e6 / rig.ledger.starts();
  }

  private static PoolSpec tree(int leaves) {
    List<QueueSpec> queues = new ArrayList<>();
    for (int i = 0; i < leaves; i++) {
      if (i % LEAVES_PER_PARENT == 0) {
        queues.add(QueueSpec.newBuilder().setPath("p" + i / LEAVES_PER_PARENT).build());
      }
      queues.add(QueueSpec.newBuilder().setPath(leaf(i)).build());
    }
    return PoolSpec.newBuilder().setQueues(queues).build();
  }

  /**
   * Every user is in a group, and has that group's maximum to keep in the queue above their leaf.
   */
  private static PoolSpec withShares(PoolSpec pool, int users) {
    int leaves =
        (int) pool.getQueues().stream().filter(queue -> queue.getPath().contains(".")).count();
    Map<String, List<String>> groups =
        IntStream.range(0, users)
            .boxed()
            .collect(
                Collectors.groupingBy(
                    user -> "p" + user % leaves / LEAVES_PER_PARENT,
                    Collectors.mapping(user -> "u" + user, Collectors.toList())));
    Quota ample = Quota.newBuilder().setPercent(100.0).build();
    pool.getQueues().stream()
        .filter(queue -> groups.containsKey(queue.getPath()))
        .forEach(queue -> queue.setGroupMax(Map.of(queue.getPath(), ample)));
    pool.setGroups(groups);
    pool.setHalfLifeMs(Duration.ofDays(7).toMillis());
    return pool;
  }

  private static String leaf(int number) {
    return "p" + number / LEAVES_PER_PARENT + ".q" + number;
  }

  private void measureNodeLoss(Figures report) {
    TimedEngine deep = backlog(sized(20_000), 50);
    TimedEngine shallow = backlog(sized(2_000), 5);
    Samples deepUs = new Samples();
    Samples shallowUs = new Samples();
    // One more node falls silent each second, so once the first lease is up each tick loses one.
    for (int second = 1; second <= LOSSES + 60 && deep.nodesLost() < LOSSES; second++) {
      passSecond(deep, second, deepUs);
      passSecond(shallow, second, shallowUs);
    }
    Miscount.expect("lost nodes", LOSSES, deep.nodesLost());
    Miscount.expect("lost nodes", LOSSES, shallow.nodesLost());
    report.show("losing a node, 1,000,000 tasks of 100 shapes", deepUs, "us");
    report.show("losing a node, 10,000 tasks of 100 shapes", shallowUs, "us");
    report.putRatio("nodeLossCostRatio", deepUs, shallowUs);
  }

  /** Four tasks run on each of 200 nodes, and the rest wait. */
  private static TimedEngine backlog(int jobs, int tasksPerJob) {
    TimedEngine rig = new TimedEngine(200, PoolSpec.newBuilder().build());
    for (int i = 0; i < jobs; i++) {
      JobSpec job = LoadCommands.job("j" + i, tasksPerJob, 15_000 + i % SHAPES, 1).build();
      rig.apply(LoadCommands.submit(job, ""));
    }
    rig.settle();
    Miscount.expect("running tasks", Math.min(800, (long) jobs * tasksPerJob), rig.ledger.live());
    return rig;
  }

  private static void passSecond(TimedEngine rig, int silentNodes, Samples lossUs) {
    int lostBefore = rig.nodesLost();
    rig.takeSeconds();
    rig.advance(1_000);
    rig.settle();
    int lost = rig.nodesLost() - lostBefore;
    if (lost > 0) {
      lossUs.add(rig.takeSeconds() * 1e6 / lost);
    }
    rig.heartbeatFrom(silentNodes);
  }
}
