package dev.berth.streams;

import dev.berth.schemas.wire.Topics;

/**
 * One entry of a backup file. Nothing in it names a prefix, partition, offset or registry id.
 *
 * @param section one of the constants here, or a topic's name without its prefix
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record BackupEntry(String section, String key, long timeMs, byte[] value) {
  /** The first entry. It has the time of the backup. */
  static final String TAKEN = "!taken";

  /** An entry of a pool, under its key in the state's changelog. These follow the first. */
  static final String STATE = "!state";

  /** A page of answers to requests. */
  static final String ANSWERS = "!answers";

  /** The key names an application that has a topic. */
  static final String PRODUCER = "!producer";

  /** The key is the number by which later values name the schema, and the value its JSON. */
  static final String SCHEMA = "!schema";

  static BackupEntry of(String section, String key, byte[] value) {
    return new BackupEntry(section, key, 0, value);
  }

  static String sectionOf(String topic, Topics topics) {
    return topic.substring(topics.prefix().length() + 1);
  }
}
