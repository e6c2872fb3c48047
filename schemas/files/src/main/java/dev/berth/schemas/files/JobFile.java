package dev.berth.schemas.files;

import dev.berth.avro.JobSpec;
import dev.berth.schemas.spec.JobCheck;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.Refusal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job as its file gives it. A name or user that the file leaves out is empty. */
public record JobFile(@Nullable String pool, JobSpec spec) implements SpecFile {
  /** Reads and checks a job, or throws a refusal that gives the file, line and key. */
  public static JobFile from(Value document) {
    document.requireKind("job");
    for (String resource : List.of("cpu", "memory", "gpu")) {
      Value amount = document.get(resource);
      if (amount != null) {
        throw amount.refusal("unknown key here; write resources: {" + resource + ": ...}");
      }
    }
    JobSpec job = JobKeys.JOB.read(document, "kind", "pool");
    if (!job.getRoles().isEmpty() && document.get("instances") != null) {
      throw document.require("instances").refusal("a job with roles gives instances in each role");
    }
    Value poolKey = document.get("pool");
    String pool = poolKey == null ? null : poolKey.text();
    try {
      if (pool != null) {
        Names.check("pool", pool);
      }
      JobCheck.check(job);
    } catch (Refusal refusal) {
      throw origin(document, refusal.keys()).locate(refusal);
    }
    return new JobFile(pool, job);
  }

  /** Where the value at fault was written. A role may have it from the job. */
  private static Value origin(Value job, List<String> path) {
    Value own = job.nearest(path);
    if (path.size() > 2 && path.get(0).equals("roles")) {
      String innermost = path.get(path.size() - 1);
      Value inherited = job.nearest(path.subList(2, path.size()));
      boolean roleLacksKey = own.key().equals("roles") && inherited != job;
      if (roleLacksKey || (!own.key().equals(innermost) && inherited.key().equals(innermost))) {
        return inherited;
      }
    }
    return own;
  }

  @Override
  public Map<String, Object> toTree() {
    Map<String, Object> tree = JobKeys.JOB.print(spec, false);
    if (pool != null) {
      tree.put("pool", pool);
    }
    return tree;
  }
}
