package dev.berth.schemas.wire;

import dev.berth.avro.Command;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.util.ClassSecurityValidator;

/** Avro set up for our records, so that no program that uses them needs a JVM flag. */
public final class AvroModel {
  private static final SpecificData MODEL = new SpecificData(Command.class.getClassLoader());

  static {
    ClassSecurityValidator.setGlobal(
        ClassSecurityValidator.composite(
            ClassSecurityValidator.getGlobal(),
            type -> type.getPackageName().equals(Command.class.getPackageName())));
    MODEL.setCustomCoders(true);
  }

  private AvroModel() {}

  /**
   * Lets Avro load our generated classes, in addition to whatever it trusted before. Avro needs
   * that to decode, and also to fill in a builder's defaults.
   */
  public static void trustRecords() {
    // The class initialiser does it, once.
  }

  static SpecificData get() {
    return MODEL;
  }
}
