/** The client of the gateway. It loads no Kafka, so that a command starts quickly. */
package dev.berth.cli.api;
