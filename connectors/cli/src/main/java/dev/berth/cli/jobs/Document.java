package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.Json;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Failure;
import dev.berth.schemas.files.JobFile;
import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.SpecFile;
import dev.berth.schemas.spec.IdSet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A job or a pool's configuration that has been read and checked, and the pool it is for. */
public record Document(String pool, SpecFile file) {
  /** How a document is applied. {@code only} and {@code force} concern jobs alone. */
  public record Mode(@Nullable IdSet only, boolean force, boolean dryRun) {
    public static final Mode PLAIN = new Mode(null, false, false);
  }

  /** Reads every file before anything is applied, so that one bad document stops them all. */
  public static List<Document> readAll(
      List<String> paths, @Nullable String poolFlag, String defaultPool) {
    List<Document> documents = new ArrayList<>();
    for (String path : paths) {
      Source source = source(path);
      for (SpecFile file : SpecFile.readAll(source)) {
        String pool = Objects.requireNonNullElse(file.pool(), defaultPool);
        if (poolFlag != null && !poolFlag.equals(pool)) {
          throw Failure.usage(
              "%s is for pool %s, but --pool says %s; drop one of the two"
                  .formatted(source.name(), pool, poolFlag));
        }
        documents.add(new Document(pool, file));
      }
    }
    AfterCycles.check(documents);
    return documents;
  }

  /** A file named on the command line, where "-" is stdin. */
  public static Source source(String path) {
    return path.equals("-")
        ? Source.read("stdin", System.in).in(Path.of(""))
        : Source.read(Path.of(path));
  }

  public boolean isJob() {
    return file instanceof JobFile;
  }

  /** What messages call it. */
  public String subject() {
    if (file instanceof JobFile job) {
      return job.spec().getName().isEmpty() ? "the job" : job.spec().getName();
    }
    return "pool " + pool;
  }

  /** What to call it once the scheduler has answered, and perhaps named it. */
  public String subject(JsonNode reply) {
    return reply.path("job").asText(subject());
  }

  public JsonNode body() {
    return Json.of(file.toTree());
  }

  /** Submits or updates the job, or configures the pool, and returns the reply. */
  public JsonNode apply(Api api, Mode mode, String requestId) {
    if (!isJob()) {
      Request request = Request.inPool(pool).with("dryRun", mode.dryRun());
      return api.write("PUT", request, body(), requestId);
    }
    Request request =
        Request.inPool(pool, "jobs")
            .with("update", true)
            .with("only", mode.only())
            .with("force", mode.force())
            .with("dryRun", mode.dryRun());
    return api.write("POST", request, body(), requestId);
  }
}
