/** Rules that plan evictions on copies of the nodes' room, and carry out whole plans only. */
package dev.berth.engine.preemption;
