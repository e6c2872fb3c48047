/** Rules that say why work waits. All that they write is which reason was last shown. */
package dev.berth.engine.reasons;
