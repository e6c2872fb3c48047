package dev.berth.cli.interop;

import static dev.berth.cli.interop.Jobs.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.berth.avro.Command;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.Submit;
import dev.berth.cli.testing.Dev;
import dev.berth.client.BerthClient;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.schemas.wire.ValueReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Producers whose schema the running scheduler has never seen. */
class SchemaVersionsTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Connection connection =
      new Connection(Dev.shared().kafka(), Dev.shared().registry(), "berth");

  @Test
  void anOlderSchemaLacksFields() throws IOException {
    Schema older =
        withJobFields(fields -> fields.removeIf(field -> named(field, "retries", "gang", "queue")));

    JobStatus ended = run("schema-older", older, false);

    assertThat(ended.getState()).isEqualTo(JobState.SUCCEEDED);
    assertThat(ended.getSpec().getRetries()).isZero();
  }

  @Test
  void aNewerSchemaHasMoreAndMayBeNamedInAHeader() throws IOException {
    Schema newer =
        withJobFields(
            fields ->
                fields
                    .insertObject(0)
                    .put("name", "team")
                    .put("type", "string")
                    .put("default", "ml"));

    JobStatus ended = run("schema-newer", newer, true);

    assertThat(ended.getState()).isEqualTo(JobState.SUCCEEDED);
    assertThat(ended.getSpec().getRetries()).isEqualTo(2);
  }

  private static boolean named(JsonNode node, String... names) {
    return node.path("name").asText().matches(String.join("|", names));
  }

  private static Schema withJobFields(Consumer<ArrayNode> change) throws IOException {
    JsonNode command = JSON.readTree(Command.getClassSchema().toString());
    int submit = Command.getClassSchema().getField("submit").pos();
    change.accept((ArrayNode) command.at("/fields/" + submit + "/type/1/fields/0/type/fields"));
    return new Schema.Parser().parse(command.toString());
  }

  private JobStatus run(String name, Schema schema, boolean inHeader) throws IOException {
    Submit submit =
        Submit.newBuilder().setJob(Jobs.job(name, "true").setRetries(2).build()).build();
    Command command = Command.newBuilder().setCaller("ana").setSubmit(submit).build();
    // A subject of its own, since other tests' producers use the topic's latest version.
    int id = connection.registry().register(name, schema.toString());
    byte[] prefix = ByteBuffer.allocate(5).put((byte) 0).putInt(id).array();
    Object converted =
        new GenericDatumReader<>(command.getSchema(), schema)
            .read(
                null,
                DecoderFactory.get().binaryDecoder(encode(command.getSchema(), command), null));
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    value.write(inHeader ? new byte[0] : prefix);
    value.write(encode(schema, converted));
    ProducerRecord<String, byte[]> record =
        new ProducerRecord<>(
            connection.topics().submissions().name(), "default", value.toByteArray());
    if (inHeader) {
      record.headers().add(ValueReader.SCHEMA_ID_HEADER, prefix);
    }
    try (Producer<String, byte[]> producer = connection.producer(Map.of());
        BerthClient client = BerthClient.connect(Dev.shared().kafka(), Dev.shared().registry())) {
      Futures.join(producer.send(record));
      return await()
          .atMost(PATIENCE)
          .ignoreExceptionsMatching(failure -> failure.getMessage().contains("unknown-job"))
          .until(() -> Jobs.awaitEnd(client, name), status -> status != null);
    }
  }

  private static byte[] encode(Schema schema, Object record) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new SpecificDatumWriter<>(schema)
        .write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }
}
