package dev.berth.streams;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.berth.schemas.spec.Limits;
import java.util.HashSet;
import java.util.Set;

/**
 * Finds whose heartbeat a record may be while its schema is unknown. Under any schema, Avro writes
 * a name as its length and then its bytes.
 */
final class NodeNames {
  /** A node's name comes near the start, and a record may be large. */
  private static final int SEARCHED_BYTES = 16 << 10;

  private NodeNames() {}

  /** Everything in the value that could be a name. */
  static Set<String> in(byte[] value) {
    Set<String> names = new HashSet<>();
    int end = Math.min(value.length, SEARCHED_BYTES);
    for (int at = 0; at < end - 1; at++) {
      // A length is doubled, and written in groups of seven bits with the lowest first.
      boolean twoBytes = value[at] < 0;
      int length = (twoBytes ? (value[at] & 0x7f) | value[at + 1] << 7 : value[at]) / 2;
      int start = at + (twoBytes ? 2 : 1);
      if (length > 0 && length <= Math.min(Limits.NAME_CHARS, end - start)) {
        names.add(new String(value, start, length, US_ASCII));
      }
    }
    return names;
  }
}
