package dev.berth.engine.model;

import java.util.List;

/** A place for one instance of a variant. */
public record Spot(Variant variant, Node node, List<Integer> devices) {}
