/**
 * Topics' names, records' keys and the encoding of their values. It knows a registry only as a
 * {@link dev.berth.schemas.wire.SchemaSource}, and does not know Kafka.
 */
package dev.berth.schemas.wire;
