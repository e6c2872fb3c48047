/** Runs jobs inside an application. Start at {@link dev.berth.worker.BerthWorker}. */
@NullMarked
package dev.berth.worker;

import org.jspecify.annotations.NullMarked;
