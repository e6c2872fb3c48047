/** Reads scenario files, and runs them on {@code cluster} under the eye of {@code check}. */
package dev.berth.simulator.scenario;
