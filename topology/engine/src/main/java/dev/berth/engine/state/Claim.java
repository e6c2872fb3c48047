package dev.berth.engine.state;

import java.util.List;

/** Room kept on a node for one instance, while what is in the way stops. */
public record Claim(Variant variant, Node node, List<Integer> devices, long expiresMs) {
  public static Claim of(Spot spot, long expiresMs) {
    return new Claim(spot.variant(), spot.node(), spot.devices(), expiresMs);
  }

  public Spot spot() {
    return new Spot(variant, node, devices);
  }
}
