package dev.berth.engine.events;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.JobEnded;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.schemas.spec.Specs;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** Writes the outcomes topic. A result passes through, and is no part of the state. */
public final class Outcomes {
  private final Pool pool;
  private final Journal journal;
  private final Outputs outputs;

  /** Of jobs whose only instance has ended, and which therefore end in this call of the engine. */
  private final Map<Job, ByteBuffer> results = new HashMap<>();

  public Outcomes(Pool pool, Journal journal, Outputs outputs) {
    this.pool = pool;
    this.journal = journal;
    this.outputs = outputs;
  }

  /** Takes what an attempt has left. It counts unless the instance is to run again. */
  public void result(Instance instance, ByteBuffer result) {
    Job job = instance.job;
    if (!instance.finished()) {
      return;
    }
    if (Specs.instances(job.spec()) == 1
        && instance.id == 0
        && job.instances.occupied() == 0
        && job.instances.waiting() == 0) {
      results.put(job, result);
      return;
    }
    JobOutcome outcome = of(job, JobState.RUNNING);
    outcome.setInstance(instance.id);
    outcome.setExitCode(requireNonNull(instance.last()).getExitCode());
    outcome.setResult(result);
    outcome.setUsage(requireNonNull(instance.last()).getUsage());
    outputs.outcome(outcome);
  }

  public void ended(Job job, JobEnded ended) {
    JobOutcome outcome = of(job, ended.getState());
    outcome.setMessage(ended.getMessage());
    outcome.setFailedIds(ended.getFailedIds());
    Instance only = outcome.getInstances() == 1 ? job.instances.find(0) : null;
    if (only != null && only.finished()) {
      outcome.setExitCode(requireNonNull(only.last()).getExitCode());
    }
    outcome.setResult(results.remove(job));
    outputs.outcome(outcome);
  }

  private JobOutcome of(Job job, JobState state) {
    JobSpec spec = job.spec();
    return new JobOutcome(
        pool.name,
        job.name,
        job.id,
        spec.getUser(),
        spec.getQueue(),
        spec.getLabels(),
        job.requestId(),
        job.producer(),
        state,
        "",
        job.submittedMs(),
        Time.orNull(job.startedMs()),
        pool.nowMs(),
        job.round(),
        Specs.instances(spec),
        "",
        null,
        null,
        null,
        journal.sequence(),
        job.usage());
  }
}
