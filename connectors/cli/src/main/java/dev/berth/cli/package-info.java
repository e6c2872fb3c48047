/**
 * The {@code berth} command's entry, its table of subcommands and its errors. Only this module uses
 * both the topology and the connectors.
 */
package dev.berth.cli;
