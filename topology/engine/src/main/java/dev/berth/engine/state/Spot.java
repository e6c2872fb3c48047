package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.state.StoredSpot;
import java.util.List;

/** A place for one instance of a variant. */
public record Spot(Variant variant, Node node, List<Integer> devices) {
  static Spot of(StoredSpot stored, Job job, Cluster cluster) {
    return new Spot(
        job.variantAt(stored.getVariant()),
        requireNonNull(cluster.node(stored.getNode())),
        stored.getDevices());
  }

  StoredSpot toStored() {
    return new StoredSpot(variant.index, node.name, devices);
  }
}
