package dev.berth.streams;

import java.time.InstantSource;

/**
 * What all the partitions of one scheduler share.
 *
 * @param partitions how many each input topic has
 */
record Installation(
    Formats formats, int partitions, Meters meters, InstantSource clock, Pacer pacer) {
  Installation(Formats formats, int partitions, Meters meters, InstantSource clock) {
    this(formats, partitions, meters, clock, new Pacer(clock));
  }
}
