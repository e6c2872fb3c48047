/** Rules for what a queue admits, its limits, and the rank of work in it. */
package dev.berth.engine.queues;
