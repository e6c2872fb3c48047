/** Picks a benchmark by name. Nothing in the product uses these packages. */
package dev.berth.benchmarks;
