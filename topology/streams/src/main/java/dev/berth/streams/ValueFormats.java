package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.avro.EventBatch;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.kafka.RegistryWithCopy;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.SchemaSource;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import dev.berth.schemas.wire.ValueReader;
import dev.berth.schemas.wire.ValueWriter;
import java.util.concurrent.Future;

/**
 * How the scheduler reads and writes values. Only the constructor waits for the registry, so a
 * running scheduler does without one until a command comes with a schema that it has not seen.
 */
final class ValueFormats implements AutoCloseable {
  final ValueWriter<Command> ticks;
  final ValueWriter<Placement> placements;
  final ValueWriter<Reply> replies;
  final ValueWriter<Rejection> rejections;
  final ValueWriter<EventBatch> events;
  final ValueWriter<Status> status;
  final ValueWriter<JobOutcome> outcomes;

  private final Topics topics;
  private final ValueReader<Command> commands;
  private final SchemaLookups lookups;

  /** Also brings the copy of the schemas up to date, now that all of ours are registered. */
  ValueFormats(Topics topics, RegistryWithCopy registry) {
    this(topics, (SchemaSource) registry);
    registry.saveCopy();
  }

  ValueFormats(Topics topics, SchemaSource registry) {
    this.topics = topics;
    this.ticks = ValueWriter.register(registry, topics.heartbeats());
    this.placements = ValueWriter.register(registry, topics.placements());
    this.replies = ValueWriter.register(registry, topics.replies());
    this.rejections = ValueWriter.register(registry, topics.rejections());
    this.events = ValueWriter.register(registry, topics.events());
    this.status = ValueWriter.register(registry, topics.status());
    this.outcomes = ValueWriter.register(registry, topics.outcomes());
    // Agents write these, and may have the right only to look the schema up.
    ValueWriter.register(registry, topics.logs());
    this.commands = new ValueReader<>(topics.inputs());
    for (Topic<Command> input : topics.inputs()) {
      // Producers that do not register schemas themselves look for the subject's latest.
      int id = ValueWriter.register(registry, input).schemaId();
      commands.learn(SchemaId.of(id), input.schema().toString());
      commands.preload(input, registry);
    }
    this.lookups =
        new SchemaLookups(commands, registry, SchemaId.of(ticks.schemaId()), SchemaLookups.LASTING);
  }

  Topics topics() {
    return topics;
  }

  Decoded<Command> read(InputRecord input) {
    return commands.read(input.value(), input.schemaHeader());
  }

  Future<?> lookUp(SchemaId id) {
    return lookups.lookUp(id);
  }

  @Override
  public void close() {
    lookups.close();
  }
}
