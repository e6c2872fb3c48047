package dev.berth.streams;

import java.util.Map;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.ProcessorNode;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.internals.CacheFlushListener;
import org.apache.kafka.streams.state.internals.CachedStateStore;
import org.jspecify.annotations.Nullable;

/**
 * Lets a processor act just before each commit, inside the transaction.
 *
 * <p>The engines are a write-back cache of the state stores, so this presents them to Kafka Streams
 * as one: a store that holds nothing, and is told to flush like any caching store. A punctuator
 * cannot do this job, because a commit may come between a record and the next punctuation. It uses
 * Streams' internal API. If a release stopped calling it, nothing would ever be placed, and every
 * test of the topology would fail.
 */
final class BeforeCommit implements StateStore, CachedStateStore<Void, Void> {
  static final String NAME = "before-commit";

  private @Nullable Runnable action;
  private boolean open;

  /** Call from {@code init}. The action may forward, schedule and write to stores. */
  void attach(ProcessorContext<?, ?> context, Runnable work) {
    InternalProcessorContext<?, ?> internal = (InternalProcessorContext<?, ?>) context;
    ProcessorNode<?, ?, ?, ?> processor = internal.currentNode();
    action =
        () -> {
          ProcessorNode<?, ?, ?, ?> node = internal.currentNode();
          ProcessorRecordContext record = internal.recordContext();
          internal.setCurrentNode(processor);
          // The same context as a punctuation gets: a time, and no input record or headers.
          internal.setRecordContext(
              new ProcessorRecordContext(
                  context.currentSystemTimeMs(), -1, -1, null, new RecordHeaders()));
          try {
            work.run();
          } finally {
            internal.setCurrentNode(node);
            internal.setRecordContext(record);
          }
        };
  }

  void detach() {
    action = null;
  }

  @Override
  public void flushCache() {
    if (action != null) {
      action.run();
    }
  }

  @Override
  public void clearCache() {}

  @Override
  public boolean setFlushListener(CacheFlushListener<Void, Void> listener, boolean sendOldValues) {
    return false;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public void init(StateStoreContext context, StateStore root) {
    context.register(root, (key, value) -> {});
    open = true;
  }

  @Override
  public void close() {
    open = false;
    detach();
  }

  @Override
  public boolean persistent() {
    return false;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  /** There is nothing to cache or to log, so it ignores those options. */
  static final class Builder implements StoreBuilder<BeforeCommit> {
    @Override
    public BeforeCommit build() {
      return new BeforeCommit();
    }

    @Override
    public String name() {
      return NAME;
    }

    @Override
    public Builder withCachingEnabled() {
      return this;
    }

    @Override
    public Builder withCachingDisabled() {
      return this;
    }

    @Override
    public Builder withLoggingEnabled(Map<String, String> config) {
      return this;
    }

    @Override
    public Builder withLoggingDisabled() {
      return this;
    }

    @Override
    public Map<String, String> logConfig() {
      return Map.of();
    }

    @Override
    public boolean loggingEnabled() {
      return false;
    }
  }
}
