/**
 * A node's side of the agent protocol: heartbeats, the lease, placements and refusals. Agents and
 * workers share it, so it touches no file and no process. Start at {@link dev.berth.link.NodeLink}.
 */
package dev.berth.link;
