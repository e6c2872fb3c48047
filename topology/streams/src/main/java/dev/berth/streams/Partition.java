package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.avro.RejectionCode;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.Partitions;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one partition of the input topics has in the heap: its pools, and the records
 * that wait for a schema. Stores roll back on an abort and fields do not, so this is built afresh
 * from the stores each time the processor starts.
 */
final class Partition {
  /**
   * How long one commit may spend on scheduling, and again on status. Mass work goes on over many
   * commits, with input read in between, and no transaction comes near its timeout.
   */
  static final long WORK_MS = 50;

  private static final long LONGEST_PARKING_CHECK_MS = 1_000;

  private final Installation installation;
  private final Formats formats;
  private final Meters meters;
  private final int number;
  private final String heartbeatsTopic;
  private final PartitionStores stores;
  private final Sinks sinks;
  private final AppliedOffsets applied;
  private final Parking parking;
  private final Map<String, HostedPool> pools = new TreeMap<>();
  private long writesSaved;
  private long lastParkedMs;
  private int parkedMetered;

  Partition(Installation installation, ProcessorContext<Address, byte[]> context) {
    this.installation = installation;
    this.formats = installation.formats();
    this.meters = installation.meters();
    this.number = context.taskId().partition();
    this.heartbeatsTopic = formats.topics().heartbeats().name();
    this.stores = new PartitionStores(context);
    this.sinks = new Sinks(context, formats, meters);
    this.applied = new AppliedOffsets(stores.own("applied"), formats.topics().inputs());
    this.parking = new Parking(stores.own("parked"), formats);
    stores.pools().forEach(pool -> open(pool, true));
    if (owns(Admission.DEFAULT_POOL)) {
      open(Admission.DEFAULT_POOL, true);
    }
    meters.partitions.increment();
  }

  void take(Input input, long nowMs) {
    if (!applied.advance(input)) {
      return;
    }
    Decoded<Command> decoded = formats.read(input);
    if (decoded instanceof Decoded.Unseen<Command> || parking.holdsSchemaOf(input)) {
      park(input, decoded, nowMs);
    } else {
      deliver(input, decoded, nowMs);
    }
  }

  /** Does all that the commands since the last commit call for. Returns when to be called again. */
  long settle(long nowMs) {
    boolean moreParked = parking.release((input, decoded) -> deliver(input, decoded, nowMs));
    long workNs = TimeUnit.MILLISECONDS.toNanos(WORK_MS);
    long passDeadlineNs = System.nanoTime() + workNs;
    pools.values().forEach(pool -> pool.pass(passDeadlineNs));
    long statusDeadlineNs = System.nanoTime() + workNs;
    pools.values().forEach(pool -> pool.publish(statusDeadlineNs));
    pools.values().forEach(HostedPool::save);
    pools.values().removeIf(pool -> !pool.exists());
    // Records that changed nothing, as most heartbeats, would change nothing if read again.
    if (stores.writes() + sinks.writes() > writesSaved) {
      applied.save();
      writesSaved = stores.writes() + sinks.writes();
    }
    meterParked(parking.records());

    long nextMs = moreParked ? nowMs : nextParkingCheckMs(nowMs);
    for (HostedPool pool : pools.values()) {
      nextMs = Math.min(nextMs, pool.nextWorkMs());
      nextMs = Math.min(nextMs, pool.tick(nowMs, parking.unreadHeartbeatMs() != Long.MAX_VALUE));
    }
    return nextMs;
  }

  void close() {
    meterParked(0);
    meters.partitions.decrement();
  }

  private void park(Input input, Decoded<Command> decoded, long nowMs) {
    try {
      Admission.checkSize(input);
      parking.park(input);
      lastParkedMs = nowMs;
    } catch (Refusal refusal) {
      refuse(input, decoded instanceof Decoded.Value<Command> read ? read.value() : null, refusal);
    }
  }

  private void deliver(Input input, Decoded<Command> decoded, long nowMs) {
    if (decoded instanceof Decoded.Malformed<Command> malformed) {
      refuse(input, null, new Refusal(RejectionCode.MALFORMED, malformed.reason()));
      return;
    }
    Command command = ((Decoded.Value<Command>) decoded).value();
    try {
      Admission.check(input, command, formats.topics());
    } catch (Refusal refusal) {
      refuse(input, command, refusal);
      return;
    }
    if (owns(command.getPool())) {
      meters.commands.increment();
      HostedPool pool = open(command.getPool(), false);
      if (command.getTick() != null) {
        pool.ticked(command.getTick(), input.timeMs(), nowMs);
      }
      pool.apply(command, timeOf(input));
    } else {
      sinks.forward(command.getPool(), input);
    }
  }

  /** The heartbeat topic's time judges leases, so it stands still at a heartbeat that is unread. */
  private long timeOf(Input input) {
    return input.topic().equals(heartbeatsTopic)
        ? Math.min(input.timeMs(), parking.unreadHeartbeatMs())
        : input.timeMs();
  }

  private void refuse(Input input, @Nullable Command read, Refusal cause) {
    Command command = read == null ? Admission.standIn(input) : read;
    Admission.cutEchoes(command);
    Refusal refusal = new Refusal(cause.code(), input.place() + ": " + cause.getMessage());
    HostedPool pool = pools.get(command.getPool());
    if (pool != null && pool.exists()) {
      pool.reject(command, refusal, input.timeMs());
    } else {
      Admission.refuse(command, refusal, input.timeMs(), sinks);
    }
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
    return Partitions.ofPool(pool, installation.partitions()) == number;
  }

  private HostedPool open(String pool, boolean rebuilt) {
    return pools.computeIfAbsent(
        pool, unused -> new HostedPool(pool, rebuilt, stores, sinks, installation));
  }
}
