package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Puts the failures of Kafka's clients into one line each. */
final class Failures {
  private Failures() {}

  static <T> T await(Connection connection, Future<T> result) {
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw connection.explain(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SetupException("interrupted while waiting for Kafka", e);
    }
  }

  /** The answer, or empty if it failed in a way that is expected. */
  static <T> Optional<T> awaitUnless(
      Connection connection, Future<T> answer, Predicate<@Nullable Throwable> expected) {
    try {
      return Optional.ofNullable(await(connection, answer));
    } catch (SetupException e) {
      if (expected.test(e.getCause())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The answer's cause is the failure that it describes, without any wrappers. */
  static SetupException explain(String bootstrap, Throwable failure) {
    String detail = SetupException.causeOf(failure);
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SetupException clear) {
        return clear;
      }
      if (cause instanceof AuthenticationException) {
        return new SetupException(
            "cannot log in to Kafka at %s (%s); check the sasl and ssl settings"
                .formatted(bootstrap, detail),
            cause);
      }
      if (cause instanceof AuthorizationException) {
        return new SetupException(
            "Kafka at %s denied access (%s); grant the ACLs in docs/security.md"
                .formatted(bootstrap, detail),
            cause);
      }
      if (cause instanceof RetriableException) {
        return cause.getCause() instanceof UnknownTopicOrPartitionException
            ? missingTopic(bootstrap, "that Berth needs")
            : unreachable(bootstrap, detail, cause);
      }
    }
    return new SetupException(
        "Kafka at %s refused a request: %s".formatted(bootstrap, detail),
        failure instanceof ExecutionException ? failure.getCause() : failure);
  }

  /** For a client that could not be made. */
  static SetupException ofSettings(String bootstrap, KafkaException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      // The parser's messages quote the text at fault, which may be the password.
      if (Arrays.stream(cause.getStackTrace()).anyMatch(f -> f.getClassName().contains("Jaas"))) {
        return new SetupException(
            "sasl.jaas.config is missing or cannot be read; expected"
                + " LOGIN_MODULE required username=\"...\" password=\"...\";");
      }
    }
    String detail = SetupException.causeOf(failure);
    return detail.contains("No resolvable bootstrap")
        ? unreachable(bootstrap, "unknown host", failure)
        : new SetupException("a Kafka setting is wrong: " + detail, failure);
  }

  static UnreachableException unreachable(String bootstrap, String detail, Throwable cause) {
    return new UnreachableException(
        "cannot reach Kafka at %s (%s); check the address, security.protocol and that it is running"
            .formatted(bootstrap, detail),
        cause);
  }

  static SetupException missingTopic(String bootstrap, String topic) {
    return new SetupException(
        "Kafka at %s has no topic %s; start `berth server`, which creates it, or check the prefix"
            .formatted(bootstrap, topic));
  }
}
