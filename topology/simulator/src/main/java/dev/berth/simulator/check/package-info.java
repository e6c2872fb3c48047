/**
 * Holds the engine to its invariants. It keeps accounts of its own from commands and outputs, and
 * shares no rule's code with the engine.
 */
package dev.berth.simulator.check;
