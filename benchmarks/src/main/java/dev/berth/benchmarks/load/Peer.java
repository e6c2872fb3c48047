package dev.berth.benchmarks.load;

import java.util.ServiceLoader;

/** Another scheduler, deciding in this process. benchmarks/peers provides YARN's. */
public interface Peer {
  /** Seconds taken to accept the jobs, and then to place all their tasks. */
  record Timing(double submitSeconds, double placeSeconds) {}

  /** Places the workload on an empty cluster, and recounts the result. */
  Timing place(Workload workload);

  static Peer yarn() {
    return ServiceLoader.load(Peer.class)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("YARN is missing; build with -Ppeers"));
  }
}
