/**
 * What a task is given before it starts: its files and its secrets. It may use {@code node}. All of
 * it blocks, gives up at an interrupt, and fails with a {@code LaunchFailure} that names the cause.
 */
@NullMarked
package dev.berth.agent.supply;

import org.jspecify.annotations.NullMarked;
