package dev.berth.worker;

import dev.berth.avro.Placement;
import dev.berth.schemas.spec.Specs;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Map;

/** One attempt at one instance of a job, as its handler sees it. */
public final class Task {
  private final Placement placement;

  Task(Placement placement) {
    this.placement = placement;
  }

  /** A copy of the job's input, which is empty if it has none. */
  public byte[] input() {
    ByteBuffer input = placement.getTask().getInput();
    return input == null ? new byte[0] : Specs.bytesOf(input);
  }

  public String job() {
    return placement.getJob();
  }

  /**
   * With {@link #instance} it is the same in every attempt, so it can make an effect happen once.
   */
  public long jobId() {
    return placement.getJobId();
  }

  /** From 0. */
  public int instance() {
    return placement.getInstance();
  }

  public int instances() {
    return placement.getInstances();
  }

  /** Higher in each later attempt, so it can fence an earlier one off. */
  public long attemptId() {
    return placement.getAttemptId();
  }

  public String user() {
    return placement.getUser();
  }

  /** Whether Kafka's ACLs vouch for {@link #user}. */
  public boolean verified() {
    return placement.getVerified();
  }

  public Map<String, String> env() {
    return Collections.unmodifiableMap(placement.getTask().getEnv());
  }

  /** Leaves out the input and {@code env}. */
  @Override
  public String toString() {
    return "%s[%d], attempt %d".formatted(job(), instance(), attemptId());
  }
}
