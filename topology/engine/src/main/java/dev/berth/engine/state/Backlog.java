package dev.berth.engine.state;

import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Indexes of the work that waits. All of it is derived. */
public final class Backlog {
  final TreeSet<Shape> shapes =
      new TreeSet<>(
          (a, b) ->
              Timers.order(
                  a.request.get(Resources.CPU), a.serial, b.request.get(Resources.CPU), b.serial));
  final Set<Job> jobs = new LinkedHashSet<>();
  final Set<Job> gangs = new LinkedHashSet<>();
  final TreeSet<Job> claimants = new TreeSet<>(Job.BY_ID);
  final TreeSet<Job> movers = new TreeSet<>(Job.BY_ID);

  /** How many variants of each priority are in line. */
  final TreeMap<Integer, Integer> priorities = new TreeMap<>();

  long allFullAt = -1;
  int mayPreempt;
  int mayReserve;

  Backlog() {}

  /** Shapes with waiting instances, smallest CPU first. */
  public Iterable<Shape> shapes() {
    return shapes;
  }

  /** Whether the room would hold one of those, constraints aside. */
  public boolean anyShapeFits(Room room) {
    long cpu = Math.max(0, room.amounts().get(Resources.CPU));
    for (Shape shape : shapes) {
      if (shape.request.get(Resources.CPU) > cpu) {
        break;
      }
      if (room.fits(shape.request)) {
        return true;
      }
    }
    return false;
  }

  public Collection<Job> jobs() {
    return Collections.unmodifiableCollection(jobs);
  }

  /** Gangs that are below their minimum. */
  public Collection<Job> gangs() {
    return Collections.unmodifiableCollection(gangs);
  }

  /** Jobs for which room is kept while something stops. */
  public Collection<Job> claimants() {
    return Collections.unmodifiableCollection(claimants);
  }

  /** Jobs with an update or a drain that may depend on room. */
  public Collection<Job> movers() {
    return Collections.unmodifiableCollection(movers);
  }

  /** The cluster's count of freeings when no shape in line fitted anywhere, or -1. */
  public long allFullAt() {
    return allFullAt;
  }

  public boolean anyMayPreempt() {
    return mayPreempt > 0;
  }

  public boolean anyHasWaitedReserveAfter() {
    return mayReserve > 0;
  }
}
