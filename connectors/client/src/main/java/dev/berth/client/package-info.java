/**
 * The Java library for programs that post jobs. Start at {@link dev.berth.client.BerthClient}.
 *
 * <p>This package, {@code dev.berth.worker}, {@code dev.berth.test} and the records in {@code
 * dev.berth.avro} are all of Berth's public Java API. Every other package is internal, and may
 * change in any release.
 */
package dev.berth.client;
