/**
 * The data directory and the format of each file in it, which later releases must read. It may use
 * {@code node}. It signals no process and never touches Kafka.
 */
package dev.berth.agent.disk;
