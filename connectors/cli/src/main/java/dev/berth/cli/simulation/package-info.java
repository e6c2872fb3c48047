/**
 * The commands {@code simulate} and {@code trace}. They run the simulator, or a broker and a
 * topology of their own, and reach no running pool.
 */
package dev.berth.cli.simulation;
