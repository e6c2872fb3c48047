package dev.berth.agent.attempts;

import dev.berth.agent.disk.AttemptOutcome;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.driver.TaskLaunch;
import dev.berth.agent.node.LaunchFailure;
import dev.berth.avro.Outcome;
import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readies one attempt, off the thread that heartbeats. Its record is on the disk before this ends,
 * so no crash leaves a process without one.
 */
final class Preparation {
  private static final Logger LOG = LoggerFactory.getLogger(Preparation.class);
  private final AttemptContext context;
  private final TaskLaunch launch;
  private final Consumer<String> progress;
  private final FutureTask<Void> work = new FutureTask<>(this::prepare, null);
  private @Nullable AttemptOutcome failure =
      new AttemptOutcome(Outcome.LOST, "its launch was given up");

  /** Tells {@code progress}, on the link's thread, of each slow step. */
  Preparation(AttemptContext context, TaskLaunch launch, Consumer<String> progress) {
    this.progress = progress;
    this.context = context;
    this.launch = launch;
  }

  /** Calls back on the link's thread once the work has stopped, with its failure if it had one. */
  void start(Consumer<Optional<AttemptOutcome>> onDone) {
    context
        .background()
        .execute(
            () -> {
              work.run();
              if (failure != null) {
                // The interrupt that cancelled the work must not cut this short.
                Thread.interrupted();
                context.driver().discard(launch.attempt());
              }
              context.linkThread().execute(() -> onDone.accept(Optional.ofNullable(failure)));
            });
  }

  void cancel() {
    work.cancel(true);
  }

  private void prepare() {
    RecordedAttempt attempt = launch.attempt();
    try {
      Optional<String> unfit = context.fitness().check();
      if (unfit.isPresent()) {
        throw LaunchFailure.ofNode(unfit.get());
      }
      attempt.files().create(attempt.record());
      context
          .driver()
          .prepare(launch, step -> context.linkThread().execute(() -> progress.accept(step)));
      context.data().forceAttempts();
      failure = null;
    } catch (LaunchFailure e) {
      failure = AttemptOutcome.of(e);
    } catch (IOException e) {
      failure =
          AttemptOutcome.byNodeFault(
              context.fitness().probe().orElse(context.fitness().cannotWrite(e)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      // Left as lost, it would be placed again for ever.
      LOG.error("cannot prepare attempt {}", attempt.record().attemptId(), e);
      failure = new AttemptOutcome(Outcome.START_FAILED, SetupException.causeOf(e));
    }
  }
}
