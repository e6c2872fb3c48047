package dev.berth.engine.model;

import java.util.List;

/** Room kept on a node for one instance, while what is in the way stops. */
public record Claim(Variant variant, Node node, List<Integer> devices, long expiresMs) {
  public Spot spot() {
    return new Spot(variant, node, devices);
  }
}
