package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Creates Berth's topics, and refuses existing ones whose partitions or policies would break it.
 */
public final class TopicSetup {
  private static final Duration SPREAD_TIMEOUT = Duration.ofSeconds(30);

  private final Connection connection;
  private final Topics topics;
  private final Admin admin;

  private TopicSetup(Connection connection) {
    connection.checkListening();
    this.connection = connection;
    this.topics = connection.topics();
    this.admin = connection.admin();
  }

  /**
   * Creates the topics that are missing, checks them all and registers their schemas. Several
   * processes may do so at once, and no right to create is needed if nothing is missing.
   *
   * @param partitions for a new installation; an existing one keeps its count
   * @param replication 0 or less for the broker's default
   * @return how many partitions the input topics have
   */
  public static int create(Connection connection, int partitions, int replication) {
    TopicSetup setup = new TopicSetup(connection);
    try {
      List<Topic<?>> all = setup.topics.all();
      setup.createMissing(partitions, replication);
      Map<Topic<?>, Integer> counts = setup.awaitAll();
      setup.verify(all, counts);
      all.forEach(each -> connection.registry().register(each.subject(), each.schema().toString()));
      return setup.inputPartitions(counts).orElseThrow();
    } finally {
      setup.admin.close(Duration.ZERO);
    }
  }

  /**
   * Checks the topics that a part uses, and creates nothing. Settings that its ACLs do not let it
   * see go unchecked.
   *
   * @return each topic's number of partitions
   */
  public static Map<Topic<?>, Integer> check(Connection connection, List<? extends Topic<?>> used) {
    TopicSetup setup = new TopicSetup(connection);
    try {
      Map<Topic<?>, Integer> counts = setup.partitionCounts(used);
      setup.verify(used, counts);
      return counts;
    } finally {
      setup.admin.close(Duration.ZERO);
    }
  }

  private void createMissing(int partitions, int replication) {
    Map<Topic<?>, Integer> existing = partitionCounts(topics.all());
    Optional<Integer> count = Optional.of(inputPartitions(existing).orElse(partitions));
    Optional<Short> replicas =
        replication > 0
            ? Optional.of((short) Math.min(replication, Short.MAX_VALUE))
            : Optional.empty();
    List<NewTopic> missing =
        topics.all().stream()
            .filter(topic -> !existing.containsKey(topic))
            .map(
                topic ->
                    new NewTopic(topic.name(), count, replicas)
                        .configs(new TopicPolicy(topics, topic).settings()))
            .toList();
    for (Future<Void> created : admin.createTopics(missing).values().values()) {
      unless(TopicExistsException.class, created);
    }
  }

  /** Brokers hear of a new topic a moment after the controller has accepted it. */
  private Map<Topic<?>, Integer> awaitAll() {
    long deadlineNs = System.nanoTime() + SPREAD_TIMEOUT.toNanos();
    Map<Topic<?>, Integer> counts = partitionCounts(topics.all());
    while (counts.size() < topics.all().size() && System.nanoTime() - deadlineNs < 0) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      counts = partitionCounts(topics.all());
    }
    return counts;
  }

  /** Leaves out the topics that do not exist. */
  private Map<Topic<?>, Integer> partitionCounts(List<? extends Topic<?>> wanted) {
    Map<Topic<?>, Integer> counts = new LinkedHashMap<>();
    var answers = admin.describeTopics(wanted.stream().map(Topic::name).toList()).topicNameValues();
    for (Topic<?> topic : wanted) {
      Optional.ofNullable(answers.get(topic.name()))
          .flatMap(answer -> unless(UnknownTopicOrPartitionException.class, answer))
          .ifPresent(description -> counts.put(topic, description.partitions().size()));
    }
    return counts;
  }

  /** The count that the existing input topics agree on. */
  private Optional<Integer> inputPartitions(Map<Topic<?>, Integer> counts) {
    Map<Topic<?>, Integer> inputs = new LinkedHashMap<>(counts);
    inputs.keySet().retainAll(topics.inputs());
    if (inputs.values().stream().distinct().count() > 1) {
      throw new SetupException(
          "the input topics need equal numbers of partitions, found %s; use another prefix"
              .formatted(inputs));
    }
    return inputs.values().stream().findFirst();
  }

  private void verify(List<? extends Topic<?>> used, Map<Topic<?>, Integer> counts) {
    inputPartitions(counts);
    var answers = admin.describeConfigs(used.stream().map(TopicSetup::resource).toList()).values();
    for (Topic<?> topic : used) {
      if (!counts.containsKey(topic)) {
        throw Failures.missingTopic(connection.bootstrap(), topic.name());
      }
      Optional<Config> config =
          Optional.ofNullable(answers.get(resource(topic)))
              .flatMap(answer -> unless(AuthorizationException.class, answer));
      Optional<String> fault =
          config.flatMap(
              found -> new TopicPolicy(topics, topic).fault(key -> found.get(key).value()));
      if (fault.isPresent()) {
        throw new SetupException(fault.get());
      }
    }
  }

  private static ConfigResource resource(Topic<?> topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
  }

  /** The answer, or empty if it failed in the one way that is expected. */
  private <T> Optional<T> unless(Class<? extends Exception> expected, Future<T> answer) {
    try {
      return Optional.ofNullable(Failures.await(connection, answer));
    } catch (SetupException e) {
      if (expected.isInstance(e.getCause())) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
