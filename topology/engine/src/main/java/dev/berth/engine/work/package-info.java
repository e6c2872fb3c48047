/**
 * How much work the engine may do at a time. It has no clock to go by, so it counts. Any package
 * may spend from these counters; none of them is stored.
 */
package dev.berth.engine.work;
