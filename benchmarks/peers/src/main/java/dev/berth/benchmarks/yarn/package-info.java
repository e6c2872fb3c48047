/** YARN's Capacity Scheduler as a peer to compare with. Only this package uses Hadoop. */
package dev.berth.benchmarks.yarn;
