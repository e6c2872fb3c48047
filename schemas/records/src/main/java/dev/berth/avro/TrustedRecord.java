package dev.berth.avro;

import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.ClassSecurityValidator;

/**
 * The base of every generated record. Avro refuses to load classes that it was not told to trust,
 * even to fill in a builder's defaults. Telling it here, before any record can be used, spares
 * programs a JVM flag. Whatever it trusted before stays trusted.
 */
public abstract class TrustedRecord extends SpecificRecordBase {
  private static final long serialVersionUID = 1;

  static {
    ClassSecurityValidator.setGlobal(
        ClassSecurityValidator.composite(
            ClassSecurityValidator.getGlobal(),
            type -> type.getPackageName().startsWith(TrustedRecord.class.getPackageName())));
  }

  protected TrustedRecord() {}
}
