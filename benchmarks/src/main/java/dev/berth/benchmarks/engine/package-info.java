/** Measures the engine alone, in memory and in simulated time. */
package dev.berth.benchmarks.engine;
