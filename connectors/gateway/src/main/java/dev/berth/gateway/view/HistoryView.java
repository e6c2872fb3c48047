package dev.berth.gateway.view;

import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobStatus;
import dev.berth.avro.TaskStatus;
import dev.berth.kafka.Connection;
import dev.berth.kafka.TopicSurvey;
import dev.berth.kafka.TopicSurveyor;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Events, rejections and output. Offsets mean something else once one of their topics has been made
 * again or given more partitions, so then everything is opened anew.
 */
public final class HistoryView implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryView.class);
  private static final long LOOK_EVERY_MS = 3_000;
  private static final Duration LOOK_TIMEOUT = Duration.ofSeconds(5);

  private final TopicSurveyor surveyor;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("berth-history"));
  private TopicSurvey survey;
  private volatile OpenHistory open;

  public HistoryView(Connection connection, TopicSurvey survey) {
    this.survey = survey;
    this.open = new OpenHistory(connection, survey);
    this.surveyor = new TopicSurveyor(connection, connection.admin());
    var unused =
        thread.scheduleWithFixedDelay(
            this::look, LOOK_EVERY_MS, LOOK_EVERY_MS, TimeUnit.MILLISECONDS);
  }

  public EventLog events() {
    return open.events();
  }

  public RejectionLog rejections() {
    return open.rejections();
  }

  public OutputReader output(PoolView pool, TrackedJob job, OutputQuery query)
      throws InterruptedException {
    return open.output(pool, job, query);
  }

  public @Nullable JobOutcome outcomeOf(String pool, JobStatus job, TaskStatus task)
      throws InterruptedException {
    return open.outcomeOf(pool, job, task);
  }

  private void look() {
    try {
      TopicSurvey now = surveyor.survey(List.copyOf(survey.found().keySet()), LOOK_TIMEOUT);
      if (now.found().size() == survey.found().size() && survey.changedIn(now).isPresent()) {
        replace(new OpenHistory(surveyor.connection(), now));
        survey = now;
      }
    } catch (SetupException e) {
      LOG.debug("cannot look at the topics; the tailer says so if it matters", e);
    }
  }

  private synchronized void replace(OpenHistory next) {
    open.close();
    open = next;
    if (thread.isShutdown()) {
      next.close();
    }
  }

  @Override
  public synchronized void close() {
    thread.shutdown();
    surveyor.admin().close(Duration.ZERO);
    open.close();
  }
}
