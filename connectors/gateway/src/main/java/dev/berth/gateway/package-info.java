/**
 * Puts the HTTP API together from {@code api}, {@code http} and {@code view}. It reaches the
 * scheduler only through topics.
 */
package dev.berth.gateway;
