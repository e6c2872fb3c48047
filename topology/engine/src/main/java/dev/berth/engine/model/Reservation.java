package dev.berth.engine.model;

import java.util.List;

/**
 * The room that the first job in order is waiting for. A pool has at most one.
 *
 * @param startMs when the room will be free by the time limits, or {@link Time#NONE}
 */
public record Reservation(Variant holder, long startMs, List<Spot> spots) {}
