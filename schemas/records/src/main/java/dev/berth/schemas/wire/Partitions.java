package dev.berth.schemas.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Which partition a record goes to: the one that Kafka's Java producer would pick for a key of just
 * the pool's or the node's name. The hash is spelled out here because it is part of the protocol,
 * and because this module does without Kafka's libraries.
 */
public final class Partitions {
  private static final int SEED = 0x9747b28c;
  private static final int MULTIPLIER = 0x5bd1e995;

  private Partitions() {}

  /** For commands, replies, rejections, events and status. */
  public static int ofPool(String pool, int partitions) {
    return of(pool, partitions);
  }

  /** For placements. */
  public static int ofNode(String node, int partitions) {
    return of(node, partitions);
  }

  /** For a job's output and outcomes, which are partitioned by their whole key. */
  public static int ofLogs(String pool, String job, int partitions) {
    return of(Keys.log(pool, job), partitions);
  }

  private static int of(String name, int partitions) {
    return (murmur2(name.getBytes(UTF_8)) & Integer.MAX_VALUE) % partitions;
  }

  private static int murmur2(byte[] data) {
    ByteBuffer bytes = ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN);
    int hash = SEED ^ data.length;
    while (bytes.remaining() >= Integer.BYTES) {
      int word = bytes.getInt() * MULTIPLIER;
      hash = (hash * MULTIPLIER) ^ ((word ^ (word >>> 24)) * MULTIPLIER);
    }
    if (bytes.hasRemaining()) {
      for (int shift = 0; bytes.hasRemaining(); shift += Byte.SIZE) {
        hash ^= Byte.toUnsignedInt(bytes.get()) << shift;
      }
      hash *= MULTIPLIER;
    }
    hash = (hash ^ (hash >>> 13)) * MULTIPLIER;
    return hash ^ (hash >>> 15);
  }
}
