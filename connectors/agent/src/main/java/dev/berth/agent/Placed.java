package dev.berth.agent;

import dev.berth.avro.Placement;

/** A placement and the time of its record. */
record Placed(Placement placement, long timeMs) implements Order {}
