/** What all benchmarks share: options, samples and the report. It uses nothing of the product. */
package dev.berth.benchmarks.core;
