/**
 * Runs tasks. Only this package starts or signals their processes, and it decides nothing: when to
 * stop a task is for {@code attempts}, or for the supervisor script when there is no agent. It may
 * use {@code cgroup}, {@code container}, {@code supply}, {@code disk} and {@code node}, and never
 * touches Kafka.
 */
package dev.berth.agent.driver;
