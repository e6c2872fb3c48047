/**
 * The server: who is calling, what they may hold, and how an answer is sent. It knows nothing of
 * jobs or Kafka.
 */
package dev.berth.gateway.http;
