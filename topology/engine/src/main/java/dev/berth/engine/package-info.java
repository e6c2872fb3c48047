/**
 * The {@link dev.berth.engine.Engine}, and what wires its packages together and runs them in turn.
 * Rules read the state, decide and call its transitions. Outputs read what those have marked.
 */
package dev.berth.engine;
