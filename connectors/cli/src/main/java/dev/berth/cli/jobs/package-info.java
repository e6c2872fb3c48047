/** The commands about jobs. They reach only the gateway, through {@code cli.api}. */
package dev.berth.cli.jobs;
