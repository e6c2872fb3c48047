package dev.berth.benchmarks.kafka;

import dev.berth.avro.Explanation;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Reason;
import dev.berth.avro.Reply;
import dev.berth.avro.Why;
import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.client.BerthClient;
import dev.berth.client.JobBuilder;
import dev.berth.kafka.Connection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

/**
 * What a scheduler's live heap grows by for jobs that each have an input, a label and a request id.
 */
@Command(name = "delayed", description = "The heap that a million delayed jobs take.")
public final class DelayedBenchmark extends Benchmark {
  private static final int JOBS = 1_000_000;
  private static final int IN_FLIGHT = 10_000;

  @Override
  protected void measure(Figures report) {
    try (LocalKafka site = new LocalKafka(Map.of())) {
      Connection connection = site.newInstallation();
      Path data = site.newDirectory();
      double beforeMiB = Jvm.liveHeapMiB();
      Reply last;
      try (var unused = Side.BERTH.start(connection, data)) {
        last = submitAll(site.settingsOf(connection));
        report.put("heapMiB", Jvm.liveHeapMiB() - beforeMiB);
      }
      long startNs = System.nanoTime();
      try (var unused = Side.BERTH.start(connection, data);
          BerthClient client = BerthClient.connect(site.settingsOf(connection))) {
        Explanation why =
            client
                .send(client.command().setWhy(new Why(last.getJob(), null)).build())
                .getExplanation();
        report.put("restartSeconds", Jvm.secondsSince(startNs));
        Miscount.check(why.getReason() == Reason.DELAYED, "the last job is not delayed: " + why);
        report.put("heapAfterRestartMiB", Jvm.liveHeapMiB() - beforeMiB);
      }
    }
  }

  private Reply submitAll(Map<String, String> settings) {
    try (BerthClient client = BerthClient.connect(settings)) {
      Deque<CompletableFuture<Reply>> replies = new ArrayDeque<>();
      for (int job = 0; job < sized(JOBS); job++) {
        JobSpec spec =
            JobBuilder.handler("remind")
                .input(new byte[100])
                .label("customer", "c" + job)
                .delay(Duration.ofDays(1).plusSeconds(job))
                .build();
        replies.add(client.submitAsync(spec, new UUID(0, job).toString()));
        if (replies.size() > IN_FLIGHT) {
          replies.removeFirst().join();
        }
      }
      Reply last = replies.getLast().join();
      Miscount.expect("jobs", sized(JOBS), last.getJobId());
      return last;
    }
  }
}
