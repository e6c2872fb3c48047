package dev.berth.engine.state;

/**
 * What a job remembers of the command that submitted it.
 *
 * @param fingerprint tells a repeat from another use of the id; 0 if no repeat is to be looked for
 */
public record Request(String id, Origin origin, long fingerprint) {}
