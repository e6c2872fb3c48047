package dev.berth.simulator.replay;

import dev.berth.avro.Condition;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobSubmitted;
import dev.berth.avro.JobType;
import dev.berth.avro.UpdateState;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One job as the log shows it. */
final class LoggedJob {
  /** The attempts of one instance in order, and how far the replay has used them. */
  static final class Tries {
    final List<LoggedAttempt> attempts = new ArrayList<>(1);
    int next;
  }

  /** An update changes how a service's instance behaves, so each has tries of its own. */
  private record Slot(int instance, int updates) {}

  /** What the figures count it as. Stand-ins for the attempts of one job share it. */
  final long key;

  final JobSpec submitted;
  final boolean verified;
  final boolean routed;
  final boolean limitFromQueue;
  final Map<LoggedJob, Condition> after = new LinkedHashMap<>();

  /** Its runs, by what their names add to its own. */
  final Map<String, LoggedJob> runs = new HashMap<>();

  /** Of the attempts that succeeded. A cron job's runs share theirs. */
  final Mean runTime;

  final Mean stopTime;
  private final Map<Slot, Tries> tries = new HashMap<>(2);
  JobSpec spec;
  int updates;
  @Nullable UpdateState updateState;

  /** A cron job or a step. */
  boolean schedule;

  /** A run that the replay's engine makes by itself. */
  boolean scheduled;

  /** It waits for a job that the log lacks, directly or not. */
  boolean cutOff;

  boolean standIn;
  long firstReadyMs = NodeSpec.NEVER;

  LoggedJob(long key, JobSubmitted event, JobSpec spec, @Nullable LoggedJob parent) {
    this.key = key;
    this.submitted = spec;
    this.spec = spec;
    verified = event.getVerified();
    routed = event.getRouted();
    limitFromQueue = event.getLimitFromQueue();
    runTime = parent == null ? new Mean() : parent.runTime;
    stopTime = parent == null ? new Mean() : parent.stopTime;
  }

  String name() {
    return submitted.getName();
  }

  boolean service() {
    return submitted.getType() == JobType.SERVICE;
  }

  Tries tries(int instance, int updatesSoFar) {
    return tries.computeIfAbsent(
        new Slot(instance, service() ? updatesSoFar : 0), slot -> new Tries());
  }
}
