package dev.berth.engine.state;

import dev.berth.avro.state.MixShape;
import dev.berth.engine.resources.Resources;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The GPU shapes submitted so far, and how often. Scoring uses a snapshot of the counts that is
 * taken again as they grow, so that scores can be cached in between.
 */
public final class GpuDemand {
  /** A snapshot keeps the commonest shapes, which leaves room for new ones until the next. */
  private static final int KEPT_SHAPES = 384;

  private static final int MAX_SHAPES = 512;
  private static final int MAX_CONSTRAINT_CHARS = 1_000;

  /** One huge array says no more about what is to come than a hundred small jobs. */
  private static final int MAX_WEIGHT_OF_A_JOB = 100;

  /** Past this total the counts are halved, so that old work fades. */
  private static final long MEMORY = 100_000;

  private record Key(long cpu, long memory, long gpu, List<String> constraints) {}

  // Durable.
  private final Map<Key, MixShape> shapes = new LinkedHashMap<>();

  // Derived.
  private long counted;
  private long weighed;
  private long version;

  GpuDemand() {}

  /** Rises with each snapshot. */
  public long version() {
    return version;
  }

  /** Returns whether anything has changed. */
  boolean record(Shape submitted, int instances) {
    Resources request = submitted.request;
    List<String> constraints = submitted.needs.constraints();
    if (request.get(Resources.GPU) == 0
        || constraints.stream().mapToInt(String::length).sum() > MAX_CONSTRAINT_CHARS) {
      return false;
    }
    Key key =
        new Key(
            request.get(Resources.CPU),
            request.get(Resources.MEMORY),
            request.get(Resources.GPU),
            constraints);
    MixShape shape = shapes.get(key);
    if (shape == null) {
      if (shapes.size() == MAX_SHAPES) {
        snapshot();
      }
      shape = new MixShape(key.cpu(), key.memory(), key.gpu(), constraints, 0L, 0L);
      shapes.put(key, shape);
    }
    int count = Math.min(instances, MAX_WEIGHT_OF_A_JOB);
    shape.setCount(shape.getCount() + count);
    counted += count;
    if (counted - weighed > weighed / 4) {
      snapshot();
    }
    return true;
  }

  private void snapshot() {
    shapes.entrySet().stream()
        .sorted(Comparator.comparingLong(entry -> entry.getValue().getCount()))
        .limit(Math.max(0, shapes.size() - KEPT_SHAPES))
        .map(Map.Entry::getKey)
        .toList()
        .forEach(shapes::remove);
    for (MixShape shape : shapes.values()) {
      shape.setCount(counted > MEMORY ? shape.getCount() / 2 : shape.getCount());
      shape.setWeight(shape.getCount());
    }
    recount();
  }

  private void recount() {
    counted = shapes.values().stream().mapToLong(MixShape::getCount).sum();
    weighed = shapes.values().stream().mapToLong(MixShape::getWeight).sum();
    version++;
  }

  public List<MixShape> shapes() {
    return List.copyOf(shapes.values());
  }

  void restore(List<MixShape> stored) {
    for (MixShape shape : stored) {
      shapes.put(
          new Key(shape.getCpu(), shape.getMemory(), shape.getGpu(), shape.getConstraints()),
          shape);
    }
    recount();
  }
}
