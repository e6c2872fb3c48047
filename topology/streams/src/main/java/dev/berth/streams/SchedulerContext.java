package dev.berth.streams;

import java.time.InstantSource;

/** What all the partitions of one scheduler share. */
record SchedulerContext(
    ValueFormats formats,
    Meters meters,
    InstantSource clock,
    PollPacer pacer,
    StreamsClients clients,
    EngineFactory engines,
    Quarantine quarantine,
    PartitionsHealth vitals) {

  static SchedulerContext of(
      ValueFormats formats, Meters meters, InstantSource clock, EngineFactory engines) {
    PollPacer pacer = new PollPacer(clock);
    return new SchedulerContext(
        formats,
        meters,
        clock,
        pacer,
        new StreamsClients(pacer),
        engines,
        new Quarantine(clock),
        new PartitionsHealth(clock));
  }
}
