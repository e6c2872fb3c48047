/**
 * The commands that run: {@code dev}, {@code server} and {@code agent}. They wire the other modules
 * together.
 */
package dev.berth.cli.daemons;
