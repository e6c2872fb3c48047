/**
 * What makes a job, a pool or a node valid, and the notation of their values. The engine calls it,
 * so it has no I/O, threads or clock.
 */
package dev.berth.schemas.spec;
