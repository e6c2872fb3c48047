package dev.berth.client;

/**
 * What an attempt wrote, read as UTF-8.
 *
 * @param whole false if its node or the logs topic has dropped some, or its end never came
 */
public record TaskOutput(String stdout, String stderr, boolean whole) {}
