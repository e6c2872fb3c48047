package dev.berth.analytics;

import static org.awaitility.Awaitility.await;

import dev.berth.avro.AttemptEnded;
import dev.berth.avro.AttemptPlaced;
import dev.berth.avro.AttemptRunning;
import dev.berth.avro.AttemptStopping;
import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobChanged;
import dev.berth.avro.JobEnded;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobSubmitted;
import dev.berth.avro.NodeChanged;
import dev.berth.avro.NodeState;
import dev.berth.avro.Outcome;
import dev.berth.avro.Reason;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.TaskState;
import dev.berth.avro.Waiting;
import dev.berth.embedded.SharedKafka;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.schemas.wire.ValueWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;

/** Writes a history of the pool {@code default} to an events topic of its own. */
final class EventLog implements AutoCloseable {
  static final long START_MS = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
  static final long MINUTE_MS = 60_000;

  record Job(String name, long id, String user, String queue) {}

  final Connection connection =
      new Connection(SharedKafka.bootstrap(), SharedKafka.registry(), SharedKafka.newPrefix());

  private final String topic = connection.topics().events().name();
  private final ValueWriter<EventBatch> writer =
      ValueWriter.register(connection.registry(), connection.topics().events());
  private final List<byte[]> sent = new ArrayList<>();
  private KafkaProducer<String, byte[]> producer;
  private int partition = 1;
  private final List<Event> unsent = new ArrayList<>();
  private long sequence;
  private long timeMs = START_MS;

  EventLog() {
    create();
  }

  /** The wait is for a topic of the same name to go, and for the broker to know the new one. */
  private void create() {
    try (Admin admin = connection.admin()) {
      await()
          .pollDelay(Duration.ZERO)
          .ignoreException(TopicExistsException.class)
          .untilAsserted(
              () ->
                  Futures.join(
                      admin.createTopics(List.of(new NewTopic(topic, 2, (short) 1))).all()));
    }
    awaitPartitions(2);
  }

  private void awaitPartitions(int count) {
    producer = connection.producer(Map.of("metadata.max.age.ms", 50));
    await().pollDelay(Duration.ZERO).until(() -> producer.partitionsFor(topic).size() == count);
  }

  /** The scheduler's state goes back to this event, and the log stays as it is. */
  EventLog backTo(long lastSequence) {
    sequence = lastSequence;
    return this;
  }

  /** Makes the topic again with its first records, or with none. */
  EventLog cutTo(int records) {
    List<byte[]> kept = List.copyOf(sent.subList(0, records));
    sent.clear();
    producer.close();
    try (Admin admin = connection.admin()) {
      Futures.join(admin.deleteTopics(List.of(topic)).all());
    }
    create();
    kept.forEach(this::sendBytes);
    return this;
  }

  String topicId() {
    try (Admin admin = connection.admin()) {
      return Futures.join(admin.describeTopics(List.of(topic)).allTopicNames())
          .get(topic)
          .topicId()
          .toString();
    }
  }

  /** Adds a partition, after which the pool's events go to another than before. */
  void grow(int partitions, int poolsPartition) {
    producer.close();
    try (Admin admin = connection.admin()) {
      Futures.join(
          admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
    }
    awaitPartitions(partitions);
    partition = poolsPartition;
  }

  EventLog atMinute(int minute) {
    timeMs = START_MS + minute * MINUTE_MS;
    return this;
  }

  EventLog node(NodeState state, int cpus) {
    return node("n1", state, cpus);
  }

  EventLog node(String name, NodeState state, int cpus) {
    add(null, name)
        .setNodeChanged(new NodeChanged(state, Map.of("cpu", cpus * 1000L), "", null, null, null));
    return this;
  }

  EventLog submit(Job job) {
    return submit(job, spec(job));
  }

  static JobSpec.Builder spec(Job job) {
    return JobSpec.newBuilder()
        .setName(job.name())
        .setUser(job.user())
        .setQueue(job.queue())
        .setTask(TaskSpec.newBuilder().setCommand("work").build());
  }

  EventLog submit(Job job, JobSpec.Builder spec) {
    add(job, null)
        .setSubmitted(
            new JobSubmitted("request-" + job.id(), spec.build(), 1, null, false, false, false));
    return this;
  }

  EventLog set(Job job, JobSpec.Builder spec) {
    add(job, null).setChanged(new JobChanged(JobChange.UPDATED, job.user(), "", spec.build()));
    return this;
  }

  /** Changes the last event. */
  EventLog with(Consumer<Event> change) {
    change.accept(unsent.get(unsent.size() - 1));
    return this;
  }

  /** As release 0.1 wrote it if {@code named} is false: with the evictor only in the message. */
  EventLog evict(Job job, long attempt, Job evictor, boolean named) {
    preempt(job, attempt);
    AttemptStopping stopping = unsent.get(unsent.size() - 2).getStopping();
    stopping.setMessage("evicted for " + evictor.name());
    stopping.setEvictor(named ? evictor.name() : null);
    stopping.setEvictorJobId(named ? evictor.id() : null);
    return this;
  }

  /** Places an attempt that also asks for 1 GiB, and reports it running. */
  EventLog start(Job job, long attempt, int cpus, int waitedMinutes) {
    place(job, attempt, cpus, waitedMinutes);
    add(job, "n1").setRunning(new AttemptRunning(attempt, 0, true));
    return this;
  }

  EventLog place(Job job, long attempt, int cpus, int waitedMinutes) {
    Map<String, Long> resources = Map.of("cpu", cpus * 1000L, "memory", 1L << 30);
    long sinceMs = timeMs - waitedMinutes * MINUTE_MS;
    add(job, "n1")
        .setPlaced(
            new AttemptPlaced(
                attempt, 0, 1, job.user(), job.queue(), resources, List.of(), sinceMs));
    return this;
  }

  EventLog waitFor(Job job, Reason reason) {
    add(job, null).setWaiting(Waiting.newBuilder().setReason(reason).setMessage("").build());
    return this;
  }

  EventLog end(Job job, long attempt, Outcome outcome, Integer code) {
    add(job, "n1")
        .setAttemptEnded(
            new AttemptEnded(attempt, 0, outcome, null, code, false, TaskState.WAITING, "", null));
    return this;
  }

  EventLog exit(Job job, long attempt, int code) {
    TaskState next = code == 0 ? TaskState.SUCCEEDED : TaskState.FAILED;
    add(job, "n1")
        .setAttemptEnded(
            new AttemptEnded(attempt, 0, Outcome.EXITED, null, code, code != 0, next, "", null));
    return this;
  }

  EventLog preempt(Job job, long attempt) {
    add(job, "n1")
        .setStopping(new AttemptStopping(attempt, 0, StopCause.PREEMPTED, "", null, null));
    add(job, "n1")
        .setAttemptEnded(
            new AttemptEnded(
                attempt,
                0,
                Outcome.STOPPED,
                StopCause.PREEMPTED,
                143,
                false,
                TaskState.WAITING,
                "",
                null));
    return this;
  }

  EventLog end(Job job, JobState state) {
    add(job, null).setEnded(new JobEnded("", state, state == JobState.FAILED ? "0" : "", ""));
    return this;
  }

  EventLog retry(Job job) {
    add(job, null).setChanged(new JobChanged(JobChange.RETRIED, job.user(), "", null));
    return this;
  }

  /** Five events for each job. */
  void sendShortJobs(int jobs) {
    for (int id = 1; id <= jobs; id++) {
      Job job = new Job("job-" + id, id, "user" + id % 50, "queue" + id % 7);
      atMinute(id / 100).submit(job).start(job, id, 1, 0);
      atMinute(id / 100 + 1).exit(job, id, 0).end(job, JobState.SUCCEEDED);
      if (id % 20 == 0 || id == jobs) {
        send();
      }
    }
  }

  /** Writes the events so far as one record. */
  void send() {
    sendBytes(writer.write(new EventBatch("default", unsent)));
    unsent.clear();
  }

  void sendBytes(byte[] value) {
    sent.add(value);
    Futures.join(producer.send(new ProducerRecord<>(topic, partition, "default", value)));
  }

  /** Does what retention would to all that has been sent. */
  void dropAll() {
    try (Admin admin = connection.admin()) {
      Futures.join(
          admin
              .deleteRecords(Map.of(new TopicPartition(topic, 1), RecordsToDelete.beforeOffset(-1)))
              .all());
    }
  }

  private Event add(Job job, String node) {
    Event event = new Event();
    event.setSequence(++sequence);
    event.setTimeMs(timeMs);
    event.setJob(job == null ? null : job.name());
    event.setJobId(job == null ? null : job.id());
    event.setNode(node);
    unsent.add(event);
    return event;
  }

  @Override
  public void close() {
    producer.close();
  }
}
