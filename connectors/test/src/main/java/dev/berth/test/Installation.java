package dev.berth.test;

import java.util.Map;

/** A scheduler for one test. */
sealed interface Installation extends AutoCloseable permits DrivenInstallation, BrokerInstallation {
  /** What a client, a worker or a serde needs to reach it. */
  Map<String, String> settings();

  /** Makes an application's own topic. */
  void addProducer(String name);

  @Override
  void close();
}
