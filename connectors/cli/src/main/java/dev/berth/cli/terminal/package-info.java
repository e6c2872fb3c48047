/** Tables, times, signals and exit codes. It uses no other package of the command line. */
package dev.berth.cli.terminal;
