package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Say;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Copies a job's output to a sink, each byte once however often the stream is opened again. */
final class Logs {
  /** As a shell gives for a program whose reader has gone. */
  static final int BROKEN_PIPE = 141;

  private final Job job;
  private final LogSink sink;
  private long position = -1;
  private long skippedBytes;

  Logs(Job job, LogSink sink) {
    this.job = job;
    this.sink = sink;
  }

  /** Gives false, having said why, if some of the output could not be had. */
  boolean copy(Request request) {
    return copy(request, /* resumes= */ false);
  }

  /** The same for a request with a tail, which a second request would find further on. */
  boolean copyTail(Request request) {
    return copy(request, /* resumes= */ true);
  }

  boolean copiedAny() {
    return position >= 0;
  }

  private boolean copy(Request request, boolean resumes) {
    Request own = request.with("jobId", job.id());
    JsonNode last;
    try {
      last =
          job.api()
              .follow(() -> own.with("from", resumes && copiedAny() ? position : null), this::take);
    } finally {
      sink.finish();
    }
    List<String> missing = new ArrayList<>();
    last.path("missing").forEach(line -> missing.add(line.asText()));
    if (missing.isEmpty() && skippedBytes > 0) {
      missing.add(skippedBytes + " bytes were left out");
    } else if (missing.isEmpty() && !last.path("complete").asBoolean(true)) {
      missing.add("its end has not come");
    }
    if (!missing.isEmpty()) {
      Say.error("the output of " + job.name() + " is not whole: " + String.join("; ", missing));
    }
    return missing.isEmpty();
  }

  private boolean take(JsonNode piece) {
    if (piece.path("end").asBoolean()) {
      return true;
    }
    long at = piece.path("position").asLong(position + 1);
    if (at <= position) {
      return false;
    }
    position = at;
    long skipped = piece.path("skipped").asLong();
    if (skipped > 0) {
      skippedBytes += skipped;
      Say.warning(
          "%d bytes of instance %d are missing here"
              .formatted(skipped, piece.path("instance").asInt()));
    }
    sink.write(piece, Base64.getDecoder().decode(piece.path("data").asText()));
    // As in `berth logs -f web | head`: nobody reads any more.
    return System.out.checkError();
  }
}
