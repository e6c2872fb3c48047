package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.avro.RejectionCode;
import dev.berth.engine.state.Origin;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.Partitions;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one partition of the input topics has in the heap: its pools, and the records
 * that wait for a schema. Stores roll back on an abort and fields do not, so this is built afresh
 * from the stores each time the processor starts.
 */
final class HostedPartition {
  /**
   * How long one commit may spend on scheduling, and again on status. Mass work goes on over many
   * commits, with input read in between, and no transaction comes near its timeout.
   */
  static final long WORK_MS = 50;

  private static final long LONGEST_PARKING_CHECK_MS = 1_000;

  private final ValueFormats formats;
  private final Meters meters;
  private final PartitionsHealth vitals;
  private final PartitionsHealth.Report report;
  private final int number;
  private final int partitions;
  private final String heartbeatsTopic;
  private final PartitionStores stores;
  private final ChangelogRefill copyBack;
  private final OutputMarks marks;
  private final Sinks sinks;
  private final AppliedOffsets applied;
  private final ParkedRecords parking;
  private final AwaitedNodes awaited;
  private final HostedPools pools;
  private final Map<String, Origin> origins = new HashMap<>();
  private long writesSaved;
  private long lastParkedMs;
  private int parkedMetered;

  HostedPartition(
      SchedulerContext installation,
      TopicLayout layout,
      ProcessorContext<OutputAddress, byte[]> context,
      PartitionStores stores,
      ChangelogRefill copyBack,
      PartitionsHealth.Report report) {
    this.formats = installation.formats();
    this.meters = installation.meters();
    this.vitals = installation.vitals();
    this.report = report;
    this.number = context.taskId().partition();
    this.partitions = layout.partitions();
    this.heartbeatsTopic = formats.topics().heartbeats().name();
    this.stores = stores;
    this.copyBack = copyBack;
    this.marks = new OutputMarks(stores.own("outputs"), layout);
    this.sinks = new Sinks(context, formats, meters, marks);
    this.applied = new AppliedOffsets(stores.own("applied"), formats.topics());
    this.parking = new ParkedRecords(stores.own("parked"), formats);
    this.awaited = new AwaitedNodes(stores.own(AwaitedNodes.SECTION));
    this.pools = new HostedPools(installation, stores, sinks, report);
    Set<String> names = new TreeSet<>(stores.pools());
    if (owns(CommandCheck.DEFAULT_POOL)) {
      names.add(CommandCheck.DEFAULT_POOL);
    }
    names.forEach(pools::rebuild);
    for (String pool : stores.reading().damagedPools()) {
      pools.freeze(
          pool,
          "its entries in %s are not those that were committed; restore the topics from a backup"
              .formatted(formats.topics().stateChangelog()));
    }
    if (marks.placementsInDoubt()) {
      pools.repeatPlacements();
    }
    meters.partitions.increment();
  }

  void take(InputRecord input, long nowMs) {
    if (!applied.advance(input, nowMs)) {
      return;
    }
    Decoded<Command> decoded = formats.read(input);
    if (decoded instanceof Decoded.Unseen<Command> || parking.holdsSchemaOf(input)) {
      park(input, decoded, nowMs);
    } else {
      deliver(input, decoded, nowMs);
    }
  }

  /**
   * Does all that the commands since the last commit call for. Returns when to be called again.
   *
   * @param backlog whether much more input waits
   */
  long settle(long nowMs, boolean backlog) {
    boolean moreParked = parking.release((input, decoded) -> deliver(input, decoded, nowMs));
    pools.settle(backlog);
    if (marks.placementsInDoubt() && pools.haveRepeatedPlacements()) {
      marks.placementsRepeated();
    }
    marks.save();
    copyBack.step();
    // Records that changed nothing, as most heartbeats, would change nothing if read again.
    if (stores.writes() + sinks.writes() > writesSaved) {
      applied.save();
      stores.seal();
      writesSaved = stores.writes() + sinks.writes();
    }
    meterParked(parking.records());

    boolean more = moreParked || copyBack.isUnderWay();
    long nextMs = Math.min(more ? nowMs : nextParkingCheckMs(nowMs), pools.tick(nowMs));
    report.dueMs = Math.min(Math.max(nextMs, nowMs), pools.awaitedSinceMs());
    return nextMs;
  }

  void close() {
    meterParked(0);
    meters.partitions.decrement();
  }

  private void park(InputRecord input, Decoded<Command> decoded, long nowMs) {
    if (input.topic().equals(heartbeatsTopic)) {
      // Its node is alive, though we cannot tell yet what it says.
      pools.vouchFor(NodeNames.in(Objects.requireNonNull(input.value())), timeOf(input, nowMs));
    }
    try {
      CommandCheck.checkSize(input);
      parking.park(input);
      lastParkedMs = nowMs;
    } catch (Refusal refusal) {
      Command read = decoded instanceof Decoded.Value<Command> value ? value.value() : null;
      refuse(input, read, refusal, nowMs);
    }
  }

  private void deliver(InputRecord input, Decoded<Command> decoded, long nowMs) {
    if (decoded instanceof Decoded.Malformed<Command> malformed) {
      refuse(input, null, new Refusal(RejectionCode.MALFORMED, malformed.reason()), nowMs);
      return;
    }
    Command command = ((Decoded.Value<Command>) decoded).value();
    try {
      CommandCheck.check(input, originOf(input), command, formats.topics());
    } catch (Refusal refusal) {
      refuse(input, command, refusal, nowMs);
      return;
    }
    if (owns(command.getPool())) {
      meters.commands.increment();
      if (input.topic().equals(heartbeatsTopic)) {
        awaited.renew(command, timeOf(input, nowMs), pools);
      }
      pools.apply(input, originOf(input), command, timeOf(input, nowMs), nowMs);
    } else {
      sinks.forward(command.getPool(), input);
    }
  }

  private Origin originOf(InputRecord input) {
    return origins.computeIfAbsent(
        input.topic(), topic -> CommandCheck.originOf(topic, formats.topics()));
  }

  /** A pool's time never goes back, so it takes two wrong clocks to move it into the future. */
  private long timeOf(InputRecord input, long nowMs) {
    if (!input.isAheadOf(nowMs)) {
      return input.timeMs();
    }
    vitals.sawStampAhead(nowMs);
    return nowMs;
  }

  private void refuse(InputRecord input, @Nullable Command read, Refusal cause, long nowMs) {
    Command command = read == null ? CommandCheck.standIn(input) : read;
    CommandCheck.cutEchoes(command);
    Refusal refusal = new Refusal(cause.code(), input.place() + ": " + cause.getMessage());
    pools.refuse(input, originOf(input), command, refusal, timeOf(input, nowMs));
  }

  /** Most lookups take a few milliseconds, but the registry may be away for hours. */
  private long nextParkingCheckMs(long nowMs) {
    if (parking.records() == 0) {
      return Long.MAX_VALUE;
    }
    return nowMs + Math.min(nowMs - lastParkedMs, LONGEST_PARKING_CHECK_MS);
  }

  private void meterParked(int records) {
    meters.parked.add((long) records - parkedMetered);
    parkedMetered = records;
  }

  private boolean owns(String pool) {
    return Partitions.ofPool(pool, partitions) == number;
  }
}
