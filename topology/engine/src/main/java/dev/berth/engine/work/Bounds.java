package dev.berth.engine.work;

/** A value for each {@link Bound}. */
public enum Bounds {
  STANDARD,
  TINY;

  public int of(Bound bound) {
    return this == STANDARD ? bound.standard : bound.tiny;
  }
}
