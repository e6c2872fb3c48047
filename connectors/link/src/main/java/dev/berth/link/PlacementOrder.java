package dev.berth.link;

import dev.berth.avro.Placement;
import org.jspecify.annotations.Nullable;

/**
 * The latest record of an attempt in the placements topic.
 *
 * @param placement null for a tombstone: the scheduler wants nothing more of the attempt
 * @param timeMs the record's time
 * @param replayed whether it was read while catching up, and so may be old
 */
public record PlacementOrder(
    long attemptId, @Nullable Placement placement, long timeMs, boolean replayed) {}
