package dev.berth.gateway.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.avro.JobStatus;
import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.Rejection;
import dev.berth.avro.Status;
import dev.berth.avro.TaskChunk;
import dev.berth.avro.TaskStatus;
import dev.berth.kafka.Connection;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Partitions;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import dev.berth.schemas.wire.ValueWriter;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Writes the output topics as a scheduler and agents do, in transactions. That gives histories that
 * would be slow or chancy to bring about for real: long ones, repeats, gaps and late arrivals.
 */
public final class Outputs implements AutoCloseable {
  public static final int PARTITIONS = 2;

  private final Connection connection;
  private final Topics topics;
  private final Producer<String, byte[]> producer;
  private final Map<Topic<?>, ValueWriter<?>> writers = new HashMap<>();
  private long sequence;

  public Outputs(Connection connection) {
    this.connection = connection;
    this.topics = connection.topics();
    Map<String, Object> settings = connection.kafkaSettings();
    settings.put("transactional.id", topics.prefix() + "-outputs");
    settings.put("retry.backoff.ms", 5);
    settings.put("batch.size", 256 << 10);
    producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer());
    producer.initTransactions();
    producer.beginTransaction();
  }

  public Outputs job(String pool, JobStatus job) {
    return status(envelope(pool, job, null, null, null));
  }

  /** The tasks must be of one chunk. */
  public Outputs tasks(String pool, JobStatus job, List<TaskStatus> tasks) {
    int chunk = tasks.get(0).getInstance() / 64;
    return status(
        envelope(
            pool, null, new TaskChunk(job.getName(), job.getJobId(), chunk, tasks), null, null));
  }

  public Outputs node(String pool, NodeStatus node) {
    return status(envelope(pool, null, null, node, null));
  }

  public Outputs queue(String pool, QueueStatus queue) {
    return status(envelope(pool, null, null, null, queue));
  }

  public Outputs tombstone(String key) {
    return send(topics.status(), Partitions.ofPool(Keys.pool(key), PARTITIONS), key, null);
  }

  public Outputs events(String pool, List<Event> events) {
    return send(
        topics.events(), Partitions.ofPool(pool, PARTITIONS), pool, new EventBatch(pool, events));
  }

  public Outputs rejection(Rejection rejection) {
    String key = Keys.rejection(rejection.getPool(), rejection.getJob());
    int partition = Partitions.ofPool(rejection.getPool(), PARTITIONS);
    return send(topics.rejections(), partition, key, rejection);
  }

  /** Each character of {@code bytes} stands for one byte. */
  public static LogChunk chunk(
      String pool,
      String job,
      long jobId,
      int instance,
      long attemptId,
      long offset,
      String bytes) {
    ByteBuffer data = ByteBuffer.wrap(bytes.getBytes(ISO_8859_1));
    return new LogChunk(
        pool, job, jobId, instance, attemptId, "n1", LogStream.STDOUT, offset, data, false, 0L);
  }

  public Outputs log(LogChunk chunk) {
    int partition = Partitions.ofLogs(chunk.getPool(), chunk.getJob(), PARTITIONS);
    return send(topics.logs(), partition, Keys.log(chunk.getPool(), chunk.getJob()), chunk);
  }

  /** Ends a publication of status with the pool's own, and returns its sequence number. */
  public long publish(String pool) {
    Status status = envelope(pool, null, null, null, null);
    status.setSummary(Samples.summary());
    status(status).commit();
    return ++sequence;
  }

  public void commit() {
    producer.commitTransaction();
    producer.beginTransaction();
  }

  /**
   * A commit returns before readers can see it, and the next transaction cannot begin until then.
   */
  public void awaitVisible() {
    tombstone("none/job/none").abort();
  }

  public void abort() {
    producer.flush();
    producer.abortTransaction();
    producer.beginTransaction();
  }

  private Status envelope(
      String pool, JobStatus job, TaskChunk tasks, NodeStatus node, QueueStatus queue) {
    long nowMs = System.currentTimeMillis();
    return new Status(pool, sequence + 1, nowMs, job, tasks, node, queue, null, null, null);
  }

  /** Makes the next status reflect a pool's events up to this one. */
  public Outputs at(long eventSequence) {
    sequence = eventSequence - 1;
    return this;
  }

  private Outputs status(Status status) {
    int partition = Partitions.ofPool(status.getPool(), PARTITIONS);
    return send(topics.status(), partition, Keys.status(status), status);
  }

  @SuppressWarnings("unchecked")
  private <T extends SpecificRecord> Outputs send(
      Topic<T> topic, int partition, String key, T value) {
    ValueWriter<T> writer =
        (ValueWriter<T>)
            writers.computeIfAbsent(
                topic, any -> ValueWriter.register(connection.registry(), topic));
    byte[] bytes = value == null ? null : writer.write(value);
    var unused = producer.send(new ProducerRecord<>(topic.name(), partition, key, bytes));
    return this;
  }

  @Override
  public void close() {
    producer.abortTransaction();
    producer.close();
  }
}
