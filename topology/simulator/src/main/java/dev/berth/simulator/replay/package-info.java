/**
 * Plays a pool's own event log to the engine, under the same settings or others. Start at {@link
 * dev.berth.simulator.replay.PoolReplay}. The classes named {@code Logged} and {@code Log} hold
 * what happened, and those named {@code Replayed} stand in for users and agents.
 */
package dev.berth.simulator.replay;
