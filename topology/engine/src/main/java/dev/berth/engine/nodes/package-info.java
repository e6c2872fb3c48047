/** Rules for heartbeats, leases and drains' deadlines. They end attempts through {@code jobs}. */
package dev.berth.engine.nodes;
