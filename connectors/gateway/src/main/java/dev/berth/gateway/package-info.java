/**
 * Puts the HTTP API together from {@code api}, {@code http} and {@code view}. It reaches the
 * scheduler only through topics, and leaves history and reports to {@code analytics}.
 */
package dev.berth.gateway;
