/**
 * Making, reading and writing Berth's topics with Kafka's clients. The topology and the connectors
 * share it, and it uses neither.
 */
package dev.berth.kafka;
