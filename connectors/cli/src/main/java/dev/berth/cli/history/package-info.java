/**
 * The commands about a pool's past. {@code history} asks the gateway, {@code report} asks it or
 * reads Kafka, and the others reach Kafka themselves.
 */
package dev.berth.cli.history;
