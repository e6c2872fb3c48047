package dev.berth.engine.state;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.state.StoredEntry;
import dev.berth.schemas.spec.Specs;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps tasks' inputs. A small one is part of its job's entry. Any other has an entry of its own,
 * which is written once and read for each placement, so that a backlog's inputs take no heap.
 */
final class Inputs {
  private static final ByteBuffer BLANK = ByteBuffer.allocate(0);

  private static final int SMALL_BYTES = 256;

  private final Changes changes;
  private final Function<String, StoredEntry> store;

  Inputs(Changes changes, Function<String, StoredEntry> store) {
    this.changes = changes;
    this.store = store;
  }

  /** The task as its template has it, which jobs that differ only in their inputs share. */
  static TaskSpec blank(TaskSpec task) {
    if (task.getInput() == null) {
      return task;
    }
    TaskSpec blank = Specs.copyFields(task, new TaskSpec());
    blank.setInput(BLANK);
    return blank;
  }

  /** The size of an input that needs an entry of its own, or 0. */
  static int apart(JobSpec job, @Nullable String role, @Nullable ByteBuffer input) {
    // The entry of a service or a job with roles may have thousands of variants.
    boolean few = job.getType() != JobType.SERVICE && role == null;
    return input == null || (few && input.remaining() <= SMALL_BYTES) ? 0 : input.remaining();
  }

  static byte[] digest(ByteBuffer input) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(Specs.bytesOf(input));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  void put(Variant variant, ByteBuffer input) {
    changes.store(variant.inputKey(), entry -> entry.setInput(input));
  }

  TaskSpec wholeTask(Variant variant) {
    if (variant.input == null) {
      return variant.task();
    }
    TaskSpec task = Specs.copyFields(variant.task(), new TaskSpec());
    if (variant.inputApart == 0) {
      task.setInput(ByteBuffer.wrap(variant.input));
    } else {
      StoredEntry unsaved = changes.unsavedEntries.get(variant.inputKey());
      task.setInput((unsaved != null ? unsaved : store.apply(variant.inputKey())).getInput());
    }
    return task;
  }

  void drop(Variant variant) {
    if (variant.inputApart > 0) {
      changes.delete(variant.inputKey());
    }
    variant.input = null;
    variant.inputApart = 0;
  }
}
