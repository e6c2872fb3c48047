/** Rules that replace a service's instances, for an update or a drain. */
package dev.berth.engine.updates;
