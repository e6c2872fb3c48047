package dev.berth.streams;

import java.time.InstantSource;

/** What all the partitions of one scheduler share. */
record Installation(
    Formats formats,
    Meters meters,
    InstantSource clock,
    Pacer pacer,
    StreamsClients clients,
    Engines engines,
    Quarantine quarantine,
    Vitals vitals) {

  static Installation of(Formats formats, Meters meters, InstantSource clock, Engines engines) {
    Pacer pacer = new Pacer(clock);
    return new Installation(
        formats,
        meters,
        clock,
        pacer,
        new StreamsClients(pacer),
        engines,
        new Quarantine(clock),
        new Vitals(clock));
  }
}
