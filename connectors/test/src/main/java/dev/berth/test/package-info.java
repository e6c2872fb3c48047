/** Runs Berth inside a JUnit test. Start at {@link dev.berth.test.BerthExtension}. */
@NullMarked
package dev.berth.test;

import org.jspecify.annotations.NullMarked;
