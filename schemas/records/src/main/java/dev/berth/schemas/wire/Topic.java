package dev.berth.schemas.wire;

import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificRecord;

/** A topic's full name and the record that its values hold. */
public record Topic<T extends SpecificRecord>(String name, Class<T> type) {
  public Schema schema() {
    return AvroModel.get().getSchema(type);
  }

  /** Where the registry keeps the schemas of its values. */
  public String subject() {
    return name + "-value";
  }

  @Override
  public String toString() {
    return name;
  }
}
