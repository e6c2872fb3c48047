/**
 * A node's side of the agent protocol: heartbeats, the lease, placements, refusals and the sending
 * of output. It touches Kafka and nothing else: no file, no process and no other package of the
 * agent. Start at {@link dev.berth.agent.link.NodeLink}.
 */
package dev.berth.agent.link;
