/** Measures the scheduler behind a real broker on loopback. */
package dev.berth.benchmarks.kafka;
