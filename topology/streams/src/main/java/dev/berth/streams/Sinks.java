package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.avro.Tick;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Topics;
import dev.berth.schemas.wire.ValueReader;
import java.util.List;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Encodes records and writes them to their topics. Each starts with no headers: an input's header
 * may name its schema, and readers would take that for the output's.
 */
final class Sinks {
  /** Says where a forwarded command was found, so that a backup does not save it twice. */
  static final String FORWARDED_HEADER = "berth.forwarded";

  private final ProcessorContext<OutputAddress, byte[]> context;
  private final ValueFormats formats;
  private final Meters meters;
  private final String heartbeats;
  private final String placements;
  private final String replies;
  private final String rejections;
  private final String events;
  private final String outcomes;
  private final String status;
  private final List<Integer> placementCounts;
  private final List<Integer> statusCounts;
  private long writes;

  Sinks(
      ProcessorContext<OutputAddress, byte[]> context,
      ValueFormats formats,
      Meters meters,
      OutputMarks marks) {
    this.context = context;
    this.formats = formats;
    this.meters = meters;
    Topics topics = formats.topics();
    this.heartbeats = topics.heartbeats().name();
    this.placements = topics.placements().name();
    this.replies = topics.replies().name();
    this.rejections = topics.rejections().name();
    this.events = topics.events().name();
    this.outcomes = topics.outcomes().name();
    this.status = topics.status().name();
    this.placementCounts = marks.placementCounts();
    this.statusCounts = marks.statusCounts();
  }

  /** How many records have been written, but for ticks and live usage, which may be repeated. */
  long writes() {
    return writes;
  }

  void placement(String pool, String node, long attemptId, @Nullable Placement placement) {
    if (placement != null && placement.getTask() != null) {
      meters.placements.increment();
    }
    send(
        new OutputAddress(
            placements, Keys.placement(pool, node, attemptId), node, true, placementCounts),
        placement == null ? null : formats.placements.write(placement));
  }

  void reply(Reply reply) {
    String pool = reply.getPool();
    send(
        OutputAddress.of(
            replies, Keys.reply(pool, reply.getProducer(), reply.getRequestId()), pool),
        RecordLimit.write(formats.replies, reply));
  }

  void rejection(Rejection rejection) {
    meters.rejections.increment();
    String pool = rejection.getPool();
    send(
        OutputAddress.of(rejections, Keys.rejection(pool, rejection.getJob()), pool),
        RecordLimit.write(formats.rejections, rejection));
  }

  void status(String pool, String key, @Nullable Status value) {
    OutputAddress address = new OutputAddress(status, key, pool, false, statusCounts);
    byte[] bytes = value == null ? null : RecordLimit.write(formats.status, value);
    if (value != null && value.getUsage() != null) {
      context.forward(new Record<>(address, bytes, context.currentSystemTimeMs()));
    } else {
      send(address, bytes);
    }
  }

  /** Clients look for it by time, so it is never stamped before the pool's own. */
  void outcome(JobOutcome outcome) {
    String key = Keys.outcome(outcome.getPool(), outcome.getName());
    writes++;
    context.forward(
        new Record<>(
            OutputAddress.of(outcomes, key, key),
            formats.outcomes.write(outcome),
            Math.max(outcome.getEndedMs(), context.currentSystemTimeMs())));
  }

  /** As one record if they fit in one. */
  void events(String pool, List<Event> consecutive) {
    int count = consecutive.size();
    EventBatch batch = new EventBatch(pool, consecutive);
    byte[] value =
        count == 1 ? RecordLimit.write(formats.events, batch) : formats.events.write(batch);
    if (value.length <= RecordLimit.MAX_BYTES) {
      send(OutputAddress.of(events, pool, pool), value);
    } else {
      events(pool, consecutive.subList(0, count / 2));
      events(pool, consecutive.subList(count / 2, count));
    }
  }

  void tick(String pool, long nowMs, long sequence) {
    Command tick = Command.newBuilder().setPool(pool).setTick(new Tick(nowMs, sequence)).build();
    context.forward(
        new Record<>(OutputAddress.of(heartbeats, pool, pool), formats.ticks.write(tick), nowMs));
  }

  /** Sends a record on to its pool's partition, unchanged, since its schema may be newer. */
  void forward(String pool, InputRecord input) {
    Record<OutputAddress, byte[]> record =
        new Record<>(
            OutputAddress.of(input.topic(), pool, pool),
            input.value(),
            context.currentSystemTimeMs());
    if (input.schemaHeader() != null) {
      record.headers().add(ValueReader.SCHEMA_ID_HEADER, input.schemaHeader());
    }
    record.headers().add(FORWARDED_HEADER, originOf(input).getBytes(UTF_8));
    meters.forwarded.increment();
    writes++;
    context.forward(record);
  }

  static String originOf(InputRecord input) {
    return input.partition() + "/" + input.offset();
  }

  private void send(OutputAddress address, byte @Nullable [] value) {
    writes++;
    context.forward(new Record<>(address, value, context.currentSystemTimeMs()));
  }
}
