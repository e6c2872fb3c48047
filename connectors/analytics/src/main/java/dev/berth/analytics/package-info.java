/**
 * The events topic as DuckDB or Parquet tables, and reports from those. It reads Kafka and never
 * writes to it.
 */
package dev.berth.analytics;
