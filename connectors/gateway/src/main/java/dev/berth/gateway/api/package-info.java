/** The routes. Reads come from {@code view}, and writes become commands. */
package dev.berth.gateway.api;
