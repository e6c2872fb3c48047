/**
 * The output topics, held in memory for the routes. It only reads Kafka, and knows nothing of HTTP.
 */
package dev.berth.gateway.view;
