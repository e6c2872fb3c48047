package dev.berth.importers;

import java.util.List;
import java.util.Map;

/**
 * A rule of either scheduler, which gives some jobs a queue whose path may depend on the job.
 *
 * @param title what a warning calls it
 * @param audiences a job must be in one of these
 * @param path matched against the end of a leaf's path
 * @param creates whether the source may create the queue
 */
record PlacementRule(
    String title, int line, List<Audience> audiences, List<Part> path, boolean creates) {
  /** One name in the path. {@code text} is the name itself, or the key of a label. */
  record Part(Kind kind, String text) {
    static final Part USER = new Part(Kind.USER, "");
    static final Part GROUP = new Part(Kind.GROUP, "");

    static Part named(String name) {
      return new Part(Kind.NAME, name);
    }

    /**
     * The jobs for which this part comes to that name. Both schedulers spell a dot {@code _dot_}.
     */
    Audience jobsFor(String name) {
      String value = name.replace("_dot_", ".");
      return switch (kind) {
        case NAME -> Audience.ALL;
        case USER -> Audience.ofUser(value);
        case GROUP -> Audience.ofGroup(value);
        case LABEL -> new Audience(null, null, Map.of(text, value));
      };
    }
  }

  enum Kind {
    NAME,
    USER,
    GROUP,
    LABEL
  }

  boolean isFixed() {
    return path.stream().allMatch(part -> part.kind() == Kind.NAME);
  }
}
