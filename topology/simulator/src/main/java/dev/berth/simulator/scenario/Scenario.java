package dev.berth.simulator.scenario;

import dev.berth.engine.work.Bounds;
import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import dev.berth.simulator.cluster.NodeSpec;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A scenario file, read to its end before anything runs, so that a mistake in its last step is
 * found at once. The pool's settings and the first nodes become steps like the others.
 */
public final class Scenario {
  private static final List<String> KEYS =
      List.of("pool", "nodes", "start", "check", "bounds", "steps");
  private static final Instant DEFAULT_START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Instant LAST_START = Instant.parse("9999-01-01T00:00:00Z");

  final String pool;
  final long startMs;
  final boolean wantsChecks;
  final Bounds bounds;
  final List<Step> steps = new ArrayList<>();

  /** Throws a {@link Refusal} that gives the file, the line and the cause. */
  public static Scenario read(Source source) {
    return new Scenario(source.document().allowOnly(KEYS));
  }

  private Scenario(Value document) {
    Value start = document.get("start");
    startMs = (start == null ? DEFAULT_START : start.parse(Scenario::instant)).toEpochMilli();
    Value check = document.get("check");
    wantsChecks = check != null && check.bool();
    Value size = document.get("bounds");
    bounds = size == null ? Bounds.STANDARD : size.code(Bounds.class);
    Value settings = document.get("pool");
    if (settings == null) {
      pool = "default";
    } else {
      PoolFile file = PoolFile.from(settings);
      pool = Objects.requireNonNullElse(file.pool(), "default");
      steps.add(new Step(settings, run -> run.configure(file.spec())));
    }
    Value nodes = document.get("nodes");
    if (nodes != null) {
      List<NodeSpec> first = NodeReader.read(nodes);
      steps.add(new Step(nodes, run -> first.forEach(run.cluster::join)));
    }
    List<Value> written = document.require("steps").items();
    StepReader reader = new StepReader(pool, written);
    written.forEach(step -> steps.add(new Step(step, reader.read(step))));
  }

  private static Instant instant(String text) {
    Refusal refusal =
        Refusal.invalid(
            "expected an instant from 1970 on, like 2030-03-09T00:00:00Z, found "
                + Text.quote(text));
    try {
      Instant instant = OffsetDateTime.parse(text.strip().replace(' ', 'T')).toInstant();
      if (instant.isBefore(Instant.EPOCH) || instant.isAfter(LAST_START)) {
        throw refusal;
      }
      return instant;
    } catch (DateTimeParseException malformed) {
      throw refusal;
    }
  }
}
