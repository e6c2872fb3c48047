package dev.berth.engine.model;

import dev.berth.engine.resources.Tally;
import java.util.List;

/** An attempt given up with its node. It counts against the node alone, until it exits. */
public record Orphan(long attemptId, Node node, Tally request, List<Integer> devices) {}
