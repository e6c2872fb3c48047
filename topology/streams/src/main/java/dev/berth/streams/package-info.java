/**
 * The Kafka Streams topology and state stores around the engine. Start at {@link
 * dev.berth.streams.Scheduler}. It leaves every decision to the engine, and uses no connector.
 */
package dev.berth.streams;
