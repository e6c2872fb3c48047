/** Records as the API's JSON. It knows nothing of HTTP or Kafka. */
package dev.berth.gateway.json;
