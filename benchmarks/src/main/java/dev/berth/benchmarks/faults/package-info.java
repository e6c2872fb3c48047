/**
 * Kills and freezes the processes of a cluster that it started, and looks for lost or doubled work.
 */
package dev.berth.benchmarks.faults;
