/**
 * The commands {@code export} and {@code report}, which reach Kafka themselves through {@code
 * analytics}.
 */
package dev.berth.cli.history;
