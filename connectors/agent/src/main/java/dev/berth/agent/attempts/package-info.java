/**
 * Decides what becomes of each placement: launch, adoption, health, memory, stop and report. Its
 * state belongs to the link's thread, and slow work goes to other threads. It reaches Kafka only
 * through {@code link}, and tasks only through a {@link dev.berth.agent.driver.TaskDriver}.
 */
package dev.berth.agent.attempts;
