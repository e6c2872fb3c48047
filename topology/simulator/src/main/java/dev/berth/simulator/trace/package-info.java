/** Reads public traces and plays them to the engine, which makes every decision. */
package dev.berth.simulator.trace;
