/**
 * Turns other schedulers' configuration into pool files. It takes text and gives text, and reaches
 * no network.
 */
package dev.berth.importers;
