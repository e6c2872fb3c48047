package dev.berth.schemas.wire;

/** What came of reading a record's value. */
public sealed interface Decoded<T> {
  record Value<T>(T value) implements Decoded<T> {}

  /** The value can never be read. The reason is one short line. */
  record Malformed<T>(String reason) implements Decoded<T> {}

  /** Its schema has to be looked up first, with {@link ValueReader#lookUp}. */
  record Unseen<T>(SchemaId id) implements Decoded<T> {}
}
