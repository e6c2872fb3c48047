/** The real engine among simulated agents, in simulated time. It has no I/O and reads no clock. */
package dev.berth.simulator.cluster;
