package dev.berth.gateway.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.berth.schemas.spec.Codes;
import java.io.IOException;
import org.apache.avro.generic.IndexedRecord;

/**
 * Writes answers on one line. Java records and enums follow the rules of {@link RecordJson}, and
 * maps keep their nulls.
 */
public final class JsonAnswers {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .addModule(
              new SimpleModule()
                  .addSerializer(IndexedRecord.class, new AvroSerializer())
                  .addSerializer(Enum.class, new CodeSerializer()))
          .build();

  private JsonAnswers() {}

  public static byte[] bytes(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("cannot write a " + value.getClass().getName(), e);
    }
  }

  private static final class AvroSerializer extends JsonSerializer<IndexedRecord> {
    @Override
    public void serialize(IndexedRecord record, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      RecordJson.toJson(record).serialize(out, provider);
    }
  }

  private static final class CodeSerializer extends JsonSerializer<Object> {
    @Override
    public void serialize(Object constant, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeString(Codes.of((Enum<?>) constant));
    }
  }
}
