/**
 * Jobs and events as scenarios, the command line and the gateway show them. It reads records and
 * has no I/O.
 */
package dev.berth.schemas.view;
