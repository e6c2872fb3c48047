package dev.berth.schemas.wire;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** How a value names its schema: by number or, from newer Confluent serializers, by GUID. */
public record SchemaId(int number, @Nullable UUID guid) {
  public static SchemaId of(int number) {
    return new SchemaId(number, null);
  }

  public static SchemaId of(UUID guid) {
    return new SchemaId(0, guid);
  }

  @Override
  public String toString() {
    return guid == null ? Integer.toString(number) : guid.toString();
  }
}
