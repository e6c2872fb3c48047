/**
 * The node agent. This package holds its settings and wires the others together: {@code attempts}
 * does what {@code link} reads, through {@code driver} and {@code output}, which stand on {@code
 * disk} and {@code node}.
 */
package dev.berth.agent;
