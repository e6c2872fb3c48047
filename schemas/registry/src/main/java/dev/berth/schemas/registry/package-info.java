/** The client of a schema registry. It speaks HTTP, and does not know Kafka. */
package dev.berth.schemas.registry;
