/** Seeded commands, and a separate count of what was placed. It uses only the records. */
package dev.berth.benchmarks.load;
