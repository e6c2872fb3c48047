/**
 * Writes seeded random scenarios, and searches them for one that breaks a rule. It reaches the
 * engine only through {@code scenario}.
 */
package dev.berth.simulator.random;
