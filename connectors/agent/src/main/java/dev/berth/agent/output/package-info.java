/**
 * Turns attempts' output files into chunks, and bounds the disk that they take. It works on threads
 * of its own, may use {@code disk} and {@code node}, and is given a function that sends a chunk.
 */
package dev.berth.agent.output;
