package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Say;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** Copies a job's output to a sink, each byte once however often the stream is opened again. */
final class Logs {
  private final Job job;
  private final LogSink sink;
  private final Map<String, Long> copiedUpTo = new HashMap<>();

  Logs(Job job, LogSink sink) {
    this.job = job;
    this.sink = sink;
  }

  void copy(Request request) {
    JsonNode last = job.api().follow(() -> request.with("jobId", job.id()), this::take);
    sink.finish();
    if (!last.path("complete").asBoolean(true)) {
      Say.warning("the end of some output never came; the full text is on the task's node");
    }
  }

  boolean copiedAny() {
    return !copiedUpTo.isEmpty();
  }

  private boolean take(JsonNode piece) {
    if (piece.path("end").asBoolean()) {
      return true;
    }
    byte[] data = Base64.getDecoder().decode(piece.path("data").asText());
    long offset = piece.path("offset").asLong();
    long seen = copiedUpTo.getOrDefault(LogSink.sourceOf(piece), 0L);
    if (offset + data.length <= seen) {
      return false;
    }
    copiedUpTo.put(LogSink.sourceOf(piece), offset + data.length);
    if (offset > seen && piece.path("skipped").asLong() > 0) {
      Say.warning(
          "%d bytes of instance %d are left out here; the full text is on node %s"
              .formatted(
                  piece.path("skipped").asLong(),
                  piece.path("instance").asInt(),
                  piece.path("node").asText()));
    }
    sink.write(piece, Arrays.copyOfRange(data, (int) Math.max(0, seen - offset), data.length));
    // As in `berth logs -f web | head`: nobody reads any more.
    return System.out.checkError();
  }
}
