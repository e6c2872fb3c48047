package dev.berth.engine.state;

import dev.berth.avro.Action;
import dev.berth.avro.state.StoredSelection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some of the jobs that one command has selected, which wait for its action. */
public final class Selection {
  final StoredSelection stored;

  /** As in the record. One that had been forgotten when the pool was loaded is null. */
  final List<@Nullable Job> jobs;

  Selection(StoredSelection stored, List<@Nullable Job> jobs) {
    this.stored = stored;
    this.jobs = jobs;
  }

  public Action action() {
    return stored.getAction();
  }

  public String caller() {
    return stored.getCaller();
  }

  public String requestId() {
    return stored.getRequestId();
  }

  public @Nullable String producer() {
    return stored.getProducer();
  }
}
