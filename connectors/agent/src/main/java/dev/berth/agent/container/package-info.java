/**
 * Containers, through the command line of podman or Docker, which always runs in the task's
 * account. It may use {@code node}, {@code disk} and {@code cgroup}.
 */
@NullMarked
package dev.berth.agent.container;

import org.jspecify.annotations.NullMarked;
