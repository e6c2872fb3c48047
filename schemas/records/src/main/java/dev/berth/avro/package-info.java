/**
 * The records of every topic, generated from the schemas in {@code schemas/src/main/avro}. They are
 * public API, and use only Avro.
 */
package dev.berth.avro;
