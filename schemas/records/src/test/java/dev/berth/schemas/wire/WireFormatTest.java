package dev.berth.schemas.wire;

import static dev.berth.schemas.wire.Samples.ID;
import static dev.berth.schemas.wire.Samples.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.Submit;
import dev.berth.avro.UpdatePolicy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumReader;
import org.junit.jupiter.api.Test;

class WireFormatTest {
  private final ValueReader<Command> reader = Samples.reader(TOPICS.submissions());

  @Test
  void aValueIsAZeroByteTheIdAndPlainAvro() throws IOException {
    byte[] value = Samples.encoded();

    assertThat(value).startsWith(0, 0, 0, 0, ID);
    Object plain =
        new SpecificDatumReader<>(Command.class)
            .read(null, DecoderFactory.get().binaryDecoder(value, 5, value.length - 5, null));
    assertThat(plain).isEqualTo(Samples.command());
    assertThat(reader.read(value, null)).isEqualTo(new Decoded.Value<>(Samples.command()));
  }

  @Test
  void aFailedWriteLeavesNothingInTheNext() {
    ValueWriter<Command> writer = new ValueWriter<>(TOPICS.submissions(), ID);
    byte[] before = writer.write(Samples.command());
    Command broken = Samples.command();
    broken.setCaller(null);

    assertThatThrownBy(() -> writer.write(broken)).isInstanceOf(NullPointerException.class);
    assertThat(writer.write(Samples.command())).isEqualTo(before);
  }

  @Test
  void anUnknownIdIsUnseen() {
    byte[] value = new ValueWriter<>(TOPICS.submissions(), 99).write(Samples.command());

    assertThat(reader.read(value, null)).isEqualTo(new Decoded.Unseen<>(SchemaId.of(99)));
    assertThat(ValueReader.schemaIdOf(value, null)).isEqualTo(SchemaId.of(99));
  }

  @Test
  void aHeaderNamesTheSchemaOfABareValue() {
    byte[] value = Samples.encoded();
    byte[] bare = Arrays.copyOfRange(value, 5, value.length);
    UUID guid = new UUID(1, 2);
    byte[] byGuid = ByteBuffer.allocate(17).put((byte) 1).putLong(1).putLong(2).array();

    assertThat(reader.read(bare, Arrays.copyOf(value, 5))).isEqualTo(reader.read(value, null));
    assertThat(reader.read(bare, byGuid)).isEqualTo(new Decoded.Unseen<>(SchemaId.of(guid)));
    reader.learn(SchemaId.of(guid), Command.getClassSchema().toString());
    assertThat(reader.read(bare, byGuid)).isEqualTo(reader.read(value, null));
    assertThat(reason(reader.read(value, new byte[] {9}))).contains("__value_schema_id header");
  }

  @Test
  void anOlderSchemaGetsTheDefaults() throws IOException {
    String older =
        submitSchema(
            """
            {"name": "name", "type": "string"},
            {"name": "update", "type": {"type": "record", "name": "UpdatePolicy", "fields": []}}
            """);

    JobSpec job = jobIn(older, "{\"name\": \"old\", \"update\": {}}");

    UpdatePolicy defaults = UpdatePolicy.newBuilder().build();
    assertThat(job).isEqualTo(JobSpec.newBuilder().setName("old").setUpdate(defaults).build());
  }

  @Test
  void aNewerSchemasFieldsAreSkippedAndItsSymbolsUnknown() throws IOException {
    String newer =
        submitSchema(
            """
            {"name": "hints", "type": {"type": "map", "values": {"type": "array", "items": "bytes"}}},
            {"name": "type", "type": {"type": "enum", "name": "JobType", "symbols": ["STREAM"]}},
            {"name": "env", "type": "double"},
            {"name": "name", "type": "string"}
            """);

    JobSpec job =
        jobIn(
            newer,
            """
            {"hints": {"a": ["x", "y"]}, "type": "STREAM", "env": 1.5, "name": "new"}
            """);

    assertThat(job).isEqualTo(JobSpec.newBuilder().setName("new").setType(JobType.UNKNOWN).build());
  }

  @Test
  void aSchemaThatCannotBeUsedMakesItsValuesMalformed() {
    assertThat(reasonUnder("{not json", "")).contains("schema 7 cannot be read as a Command");
    assertThat(reasonUnder("{\"type\": \"record\", \"name\": \"Order\", \"fields\": []}", ""))
        .contains("it describes Order");
    assertThat(reasonUnder(commandSchema("{\"name\": \"pool\", \"type\": \"long\"}"), "02"))
        .contains("long", "string");
    assertThat(reasonUnder(commandSchema("{\"name\": \"self\", \"type\": \"Command\"}"), ""))
        .contains("recursive");
  }

  @Test
  void declaredLengthsAreNotBelieved() {
    String twoBillion = "80d0acf30e";
    String nulls = "{\"name\": \"x\", \"type\": {\"type\": \"array\", \"items\": \"null\"}}";

    assertThat(reasonUnder(Command.getClassSchema().toString(), twoBillion))
        .contains("expected 2000000000 more bytes");
    assertThat(reasonUnder(commandSchema(nulls), twoBillion + "00"))
        .contains("declares 2000000000 items");
    // Each block alone is plausible.
    assertThat(reasonUnder(commandSchema(nulls), "7e".repeat(1000) + "00")).contains("declares 63");
  }

  @Test
  void bytesAfterTheRecordAndNullAreMalformed() {
    byte[] value = Samples.encoded();

    assertThat(reason(reader.read(Arrays.copyOf(value, value.length + 3), null)))
        .contains("3 bytes follow");
    assertThat(reason(reader.read(null, null))).isEqualTo("expected a value, found null");
  }

  private static String commandSchema(String fields) {
    return """
    {"type": "record", "name": "Command", "namespace": "dev.berth.avro", "fields": [%s]}
    """
        .formatted(fields);
  }

  private static String submitSchema(String jobFields) {
    return commandSchema(
        """
        {"name": "submit", "type": {"type": "record", "name": "Submit", "fields": [
          {"name": "job", "type": {"type": "record", "name": "JobSpec", "fields": [%s]}}]}}
        """
            .formatted(jobFields));
  }

  private static JobSpec jobIn(String schemaJson, String jobJson) throws IOException {
    Schema schema = new Schema.Parser().parse(schemaJson);
    String json = "{\"submit\": {\"job\": " + jobJson + "}}";
    Object record =
        new GenericDatumReader<>(schema).read(null, DecoderFactory.get().jsonDecoder(schema, json));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(new byte[] {0, 0, 0, 0, ID});
    new GenericDatumWriter<>(schema)
        .write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
    Decoded<Command> decoded =
        Samples.reader(TOPICS.submissions(), schemaJson).read(bytes.toByteArray(), null);
    assertThat(decoded).isInstanceOf(Decoded.Value.class);
    Submit submit = ((Decoded.Value<Command>) decoded).value().getSubmit();
    return submit.getJob();
  }

  private static String reasonUnder(String schema, String payloadHex) {
    byte[] value = HexFormat.of().parseHex("0000000007" + payloadHex);
    return reason(Samples.reader(TOPICS.submissions(), schema).read(value, null));
  }

  private static String reason(Decoded<Command> decoded) {
    assertThat(decoded).isInstanceOf(Decoded.Malformed.class);
    return ((Decoded.Malformed<Command>) decoded).reason();
  }
}
