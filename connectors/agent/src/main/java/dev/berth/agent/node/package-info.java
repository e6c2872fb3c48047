/**
 * What the machine is and has: its resources, GPUs, ports, accounts and clock. It reads /proc and
 * asks system programs, and knows nothing of attempts or Kafka.
 */
package dev.berth.agent.node;
