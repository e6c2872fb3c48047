package dev.berth.engine.model;

import dev.berth.avro.state.Fit;
import dev.berth.engine.resources.ResourceNames;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Constraint;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that decides where and whether a task fits. Waiting work is grouped by it. */
public final class Shape {
  record Key(Map<String, Long> resources, List<String> constraints, @Nullable Long timeLimitMs) {}

  final Key key;
  public final Tally request;
  public final List<Constraint> constraints;
  final long serial;
  int users;

  /** The variants of this shape that have waiting instances, and how many of them are in line. */
  public final Set<Variant> waiting = new LinkedHashSet<>();

  public int inLine;

  /** The cluster's count of freeings when this last fitted nowhere, or -1. */
  public long fullAt = -1;

  /** The cluster's {@code lastingVersion} when services left this no room anywhere, or -1. */
  public long crowdedOutAt = -1;

  /** A node that could hold this if it were empty, as of the cluster's version {@code judgedAt}. */
  @Nullable Node witness;

  long judgedAt = -1;

  /** The verdict that its waiting variants were last given. */
  public Fit fit = Fit.FITS;

  Shape(Key key, ResourceNames names, long serial) {
    this.key = key;
    this.request = names.read(key.resources());
    this.constraints = key.constraints().stream().map(Constraint::parse).toList();
    this.serial = serial;
  }

  public Map<String, Long> resources() {
    return key.resources();
  }

  public boolean matches(Node node) {
    for (int i = 0; i < constraints.size(); i++) {
      if (!constraints.get(i).matches(node.labels)) {
        return false;
      }
    }
    return true;
  }

  public boolean fitsEmpty(Node node) {
    return node.empty.fits(request) && matches(node);
  }

  /** When a task that starts then must have ended. */
  public long endsBy(long startMs) {
    return Time.after(startMs, key.timeLimitMs());
  }
}
