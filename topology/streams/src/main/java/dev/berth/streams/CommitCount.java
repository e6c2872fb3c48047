package dev.berth.streams;

import java.util.Objects;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;

/**
 * The number of a partition's last commit, kept with the group's offsets. They commit with the
 * state but live in another topic, so they show when the state has lost its end. Like {@link
 * BeforeCommit}, this uses an internal interface of Kafka Streams.
 */
final class CommitCount {
  private static final String KEY = "commits";

  private CommitCount() {}

  /** 0 if the group has no offsets. */
  static long read(ProcessorContext<?, ?> context) {
    return Objects.requireNonNullElse(internal(context).processorMetadataForKey(KEY), 0L);
  }

  static void write(ProcessorContext<?, ?> context, long commits) {
    internal(context).addProcessorMetadataKeyValue(KEY, commits);
  }

  private static InternalProcessorContext<?, ?> internal(ProcessorContext<?, ?> context) {
    return (InternalProcessorContext<?, ?>) context;
  }
}
