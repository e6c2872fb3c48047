package dev.berth.cli.daemons;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.GatewayRefusal;
import dev.berth.cli.jobs.Document;
import dev.berth.cli.jobs.RemoteJob;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Applies the files of {@code berth dev} and waits for their batch jobs. Request ids derive from
 * the round's id and the documents, so a start after a crash or a Ctrl-C takes up the same jobs and
 * does not run those again that have ended meanwhile.
 */
record DevFiles(Api api, String id, EventPrinter narrator) {
  void run(List<Document> documents) {
    List<RemoteJob> jobs = new ArrayList<>();
    for (int index = 0; index < documents.size(); index++) {
      Document document = documents.get(index);
      String content = id + "/" + index + "/" + document.pool() + "/" + document.body();
      String requestId = UUID.nameUUIDFromBytes(content.getBytes(UTF_8)).toString();
      narrator.follow(document.pool());
      try {
        JsonNode reply = document.apply(api, Document.Mode.PLAIN, requestId);
        if (document.isJob()) {
          jobs.add(RemoteJob.in(api, reply));
        }
      } catch (GatewayRefusal problem) {
        if (!problem.concernsOneRequest()) {
          throw problem;
        }
        narrator.refused(document.subject(), requestId, problem);
      }
    }
    jobs.forEach(this::awaitEnd);
    narrator.catchUp();
  }

  private void awaitEnd(RemoteJob job) {
    try {
      job.awaitEndOfBatch().ifPresent(end -> narrator.ended(job.pool(), end));
    } catch (GatewayRefusal problem) {
      // A job whose name has passed to another has ended.
      if (!problem.code().equals("unknown-job")) {
        throw problem;
      }
    }
  }
}
