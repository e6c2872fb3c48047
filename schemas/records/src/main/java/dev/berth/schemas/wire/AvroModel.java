package dev.berth.schemas.wire;

import dev.berth.avro.Command;
import org.apache.avro.specific.SpecificData;

/** Avro set up to use the records' generated coders, without changing its shared default. */
public final class AvroModel {
  private static final SpecificData MODEL = new SpecificData(Command.class.getClassLoader());

  static {
    MODEL.setCustomCoders(true);
  }

  private AvroModel() {}

  public static SpecificData get() {
    return MODEL;
  }
}
