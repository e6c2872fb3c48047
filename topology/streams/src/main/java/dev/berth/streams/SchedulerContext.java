package dev.berth.streams;

import java.time.InstantSource;

/**
 * What all the partitions of one scheduler share.
 *
 * @param longestStatusRestMs how long a busy pool's changes may gather before its status shows them
 */
record SchedulerContext(
    ValueFormats formats,
    Meters meters,
    InstantSource clock,
    PollPacer pacer,
    StreamsClients clients,
    EngineFactory engines,
    Quarantine quarantine,
    PartitionsHealth vitals,
    InputTopics inputs,
    long longestStatusRestMs) {
  static SchedulerContext of(
      ValueFormats formats, InstantSource clock, EngineFactory engines, long longestStatusRestMs) {
    InputTopics inputs = new InputTopics(formats.topics(), clock);
    PollPacer pacer = new PollPacer(clock);
    return new SchedulerContext(
        formats,
        new Meters(),
        clock,
        pacer,
        new StreamsClients(pacer, inputs),
        engines,
        new Quarantine(clock),
        new PartitionsHealth(clock),
        inputs,
        longestStatusRestMs);
  }
}
