package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Say;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Copies a job's output to a sink, each byte once however often the stream is opened again. */
final class Logs {
  private static final int MOST_NAMED = 5;

  private final RemoteJob job;
  private final LogSink sink;
  private final Map<String, Long> copiedUpTo = new HashMap<>();
  private final Set<Long> ended = new HashSet<>();
  private @Nullable JsonNode latest;
  private int openings;
  private boolean explained;
  private long skippedBytes;

  Logs(RemoteJob job, LogSink sink) {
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
    return !copiedUpTo.isEmpty();
  }

  private boolean copy(Request request, boolean resumes) {
    Request own = request.with("marks", true);
    JsonNode end;
    try {
      end = job.api().follow(() -> open(own, resumes), this::take);
    } finally {
      sink.finish();
    }
    if (System.out.checkError()) {
      // Nothing is missing but a reader, and Stdout has the last word on that.
      return true;
    }
    List<String> missing = new ArrayList<>();
    if (openings == 1) {
      end.path("missing").forEach(line -> missing.add(line.asText()));
    } else {
      missing.addAll(missingFromAll(end));
    }
    if (!missing.isEmpty()) {
      Say.error("the output of " + job.name() + " is not whole: " + String.join("; ", missing));
    }
    return missing.isEmpty();
  }

  private Request open(Request request, boolean resumes) {
    openings++;
    return resumes && latest != null
        ? request
            .with("from", latest.path("position").asLong())
            .with("fromMs", latest.path("timeMs").asLong())
        : request;
  }

  /** The last answer may lack what an earlier one gave, and not know what that one skipped. */
  private List<String> missingFromAll(JsonNode end) {
    List<String> missing = new ArrayList<>();
    if (skippedBytes > 0) {
      missing.add(skippedBytes + " bytes are gone");
    }
    for (JsonNode lack : end.path("lacks")) {
      if (!ended.contains(lack.path("attemptId").asLong(-1))) {
        missing.add(lack.path("why").asText());
      }
    }
    if (missing.size() > MOST_NAMED) {
      List<String> rest = missing.subList(MOST_NAMED, missing.size());
      String more = "and " + rest.size() + " more";
      rest.clear();
      missing.add(more);
    }
    return missing;
  }

  private boolean take(JsonNode line) {
    if (line.path("end").asBoolean()) {
      return true;
    }
    if (line.has("waitingFor")) {
      if (!explained) {
        Say.note("berth: waiting for " + line.path("waitingFor").asText());
      }
      explained = true;
      return false;
    }
    latest = line;
    if (line.path("last").asBoolean()) {
      ended.add(line.path("attemptId").asLong());
      return false;
    }
    write((ObjectNode) line);
    // As in `berth logs -f web | head`: nobody reads any more.
    return System.out.checkError();
  }

  /** Goes by offsets in the stream, which outlast the logs topic as positions do not. */
  private void write(ObjectNode piece) {
    String source = LogSink.sourceOf(piece) + "/" + piece.path("placedMs").asLong();
    byte[] data = Base64.getDecoder().decode(piece.path("data").asText());
    long offset = piece.path("offset").asLong();
    long end = offset + data.length;
    long copied = copiedUpTo.getOrDefault(source, offset - piece.path("skipped").asLong());
    if (end <= copied) {
      return;
    }
    copiedUpTo.put(source, end);
    long skipped = Math.max(0, offset - copied);
    piece.put("skipped", skipped);
    if (skipped > 0) {
      skippedBytes += skipped;
      Say.warning(
          "%d bytes of instance %d are missing here"
              .formatted(skipped, piece.path("instance").asInt()));
    } else if (offset < copied) {
      data = Arrays.copyOfRange(data, (int) (copied - offset), data.length);
      piece.put("offset", copied).put("data", Base64.getEncoder().encodeToString(data));
    }
    sink.write(piece, data);
  }
}
