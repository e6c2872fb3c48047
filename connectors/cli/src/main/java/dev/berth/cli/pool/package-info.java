/**
 * The commands about pools, queues, nodes and events. They reach only the gateway, through {@code
 * cli.api}.
 */
package dev.berth.cli.pool;
