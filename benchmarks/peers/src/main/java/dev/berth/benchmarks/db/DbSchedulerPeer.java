package dev.berth.benchmarks.db;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.load.JobQueuePeer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** db-scheduler in its fastest mode: lock-and-fetch polling, and submissions in batches. */
public final class DbSchedulerPeer implements JobQueuePeer {
  private static final int THREADS = 32;
  private static final double FETCHED_PER_THREAD = 8;
  private static final int CONNECTIONS = 20;
  private static final int BATCH = 500;
  private static final Duration POLL = Duration.ofMillis(50);
  private static final String TABLE =
      """
      CREATE TABLE scheduled_tasks (
        task_name text, task_instance text, task_data bytea, execution_time timestamptz NOT NULL,
        picked boolean NOT NULL, picked_by text, last_success timestamptz, last_failure timestamptz,
        consecutive_failures int, last_heartbeat timestamptz, version bigint NOT NULL,
        priority smallint, PRIMARY KEY (task_name, task_instance));
      CREATE INDEX ON scheduled_tasks (execution_time)
      """;

  @Override
  public Running start(Path directory, boolean flush) {
    try {
      return new OnPostgres(new Postgres(directory, flush));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class OnPostgres implements Running {
    private final Postgres server;
    private final HikariDataSource database = new HikariDataSource();
    private final Semaphore ran = new Semaphore(0);
    private final OneTimeTask<byte[]> task =
        Tasks.oneTime("empty", byte[].class).execute((instance, context) -> ran.release());
    private final Scheduler scheduler;
    private long lastId;

    OnPostgres(Postgres server) {
      this.server = server;
      database.setJdbcUrl(server.url());
      database.setUsername(Postgres.USER);
      database.setPassword(server.password);
      database.setMaximumPoolSize(CONNECTIONS);
      execute(TABLE);
      scheduler =
          Scheduler.create(database, task)
              .threads(THREADS)
              .pollUsingLockAndFetch(1, FETCHED_PER_THREAD)
              .pollingInterval(POLL)
              .enableImmediateExecution()
              .build();
      scheduler.start();
    }

    @Override
    public double run(int jobs, byte[] input) {
      long startNs = System.nanoTime();
      for (int first = 0; first < jobs; first += BATCH) {
        List<TaskInstance<?>> batch = new ArrayList<>();
        while (batch.size() < Math.min(BATCH, jobs - first)) {
          batch.add(task.instance(Long.toString(++lastId), input));
        }
        scheduler.scheduleBatch(batch, Instant.now());
      }
      ran.acquireUninterruptibly(jobs);
      // A job's row is deleted once it has run.
      while (execute("SELECT 1 FROM scheduled_tasks LIMIT 1")) {
        LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
      }
      double seconds = Jvm.secondsSince(startNs);
      Miscount.expect("runs beyond one for each job", 0, ran.availablePermits());
      // After a vacuum of the empty table, PostgreSQL now and then picks a plan that is twenty
      // times as slow.
      execute("TRUNCATE scheduled_tasks");
      return seconds;
    }

    /** Returns whether it gave a row. */
    private boolean execute(String sql) {
      try (Connection connection = database.getConnection();
          Statement statement = connection.createStatement()) {
        return statement.execute(sql) && statement.getResultSet().next();
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void close() {
      scheduler.stop();
      database.close();
      try {
        server.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
