package dev.berth.kafka;

import org.jspecify.annotations.Nullable;

/**
 * One committed record.
 *
 * @param key empty if the record has none
 * @param value null for a tombstone
 */
public record Entry<T>(
    String key, @Nullable T value, int partition, long offset, long timestampMs) {}
