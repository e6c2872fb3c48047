package dev.berth.importers;

import dev.berth.avro.QueueSpec;
import java.util.List;

/**
 * A leaf of the imported pool.
 *
 * @param names its path as the source spells it, from {@code root}
 * @param onDemand whether it was a parent, all of whose children the source creates on demand
 */
record Leaf(List<String> names, QueueSpec queue, boolean onDemand) {}
