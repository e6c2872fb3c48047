/** Drives db-scheduler on a PostgreSQL server of its own. */
@NullMarked
package dev.berth.benchmarks.db;

import org.jspecify.annotations.NullMarked;
