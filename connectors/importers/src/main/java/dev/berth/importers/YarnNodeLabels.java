package dev.berth.importers;

import dev.berth.avro.QueueSpec;
import dev.berth.schemas.spec.Text;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * YARN's node labels as constraints. A node has at most one, its partition, which becomes the value
 * of its label {@code partition}. A child may have labels that its parent lacks by default, so only
 * leaves get constraints.
 */
final class YarnNodeLabels {
  private static final String LABEL = "partition";
  private static final String ACCESSIBLE = "accessible-node-labels";
  private static final Pattern NAME = Pattern.compile("[0-9a-zA-Z][\\w-]{0,254}");
  private static final Pattern SHARE =
      Pattern.compile(".*\\." + ACCESSIBLE + "\\.([\\w-]+)\\.(maximum-)?capacity");

  private final YarnSettings settings;
  private final Warnings warnings;

  /** Each label that the file names, with a line that does. */
  private final Map<String, Integer> known = new TreeMap<>();

  /**
   * The labels of one leaf.
   *
   * @param listed null for all
   * @param usual where its jobs go unless they ask; null for the nodes without a label
   */
  private record Access(Leaf leaf, @Nullable List<String> listed, @Nullable HadoopProperty usual) {
    boolean defaultsTo(String label) {
      return usual != null && usual.value().equals(label);
    }
  }

  YarnNodeLabels(YarnSettings settings, Warnings warnings) {
    this.settings = settings;
    this.warnings = warnings;
  }

  void constrain(List<Leaf> leaves) {
    for (HadoopProperty setting : settings.matching(SHARE)) {
      known.putIfAbsent(SHARE.matcher(setting.name()).replaceFirst("$1"), setting.line());
      if (!setting.name().startsWith(YarnSettings.PREFIX + "root." + ACCESSIBLE)) {
        warnings.noCounterpart(setting.line(), setting.name() + ": a share of one partition");
      }
    }
    List<Access> all = leaves.stream().map(this::access).toList();
    all.forEach(access -> constrain(access, all));
    known.forEach(
        (label, line) ->
            warnings.add(
                line,
                "give the nodes of the label %s the label %s=%s; percentages are now of the whole pool, these nodes included"
                    .formatted(label, LABEL, label)));
  }

  private Access access(Leaf leaf) {
    List<String> listed = null;
    HadoopProperty usual = null;
    for (int depth = 1; depth <= leaf.names().size(); depth++) {
      String path = String.join(".", leaf.names().subList(0, depth));
      HadoopProperty own = settings.of(path, ACCESSIBLE);
      // The root has every label, whatever the file says.
      if (own != null && depth > 1 && !own.raw().isEmpty()) {
        List<String> above = listed;
        listed = own.values().contains("*") ? null : own.values();
        if (listed != null) {
          listed.forEach(label -> note(label, own));
          usual = above != null && listed.containsAll(above) ? usual : null;
        }
      }
      HadoopProperty expression = settings.of(path, "default-node-label-expression");
      if (expression != null && !expression.raw().isEmpty()) {
        usual = expression.value().isEmpty() ? null : expression;
      }
    }
    if (usual != null) {
      note(usual.value(), usual);
      if (listed != null && !listed.contains(usual.value())) {
        throw usual.expected("one of the queue's " + ACCESSIBLE);
      }
    }
    return new Access(leaf, listed, usual);
  }

  private void note(String label, HadoopProperty setting) {
    if (!NAME.matcher(label).matches()) {
      throw setting.refusal(
          "expected a label of letters, digits, '_' and '-', found " + Text.quote(label));
    }
    known.merge(label, setting.line(), Math::min);
  }

  private void constrain(Access access, List<Access> all) {
    QueueSpec queue = access.leaf().queue();
    HadoopProperty usual = access.usual();
    if (usual != null) {
      String label = usual.value();
      queue.setConstraints(List.of(LABEL + " = " + label));
      queue.setDedicated(
          all.stream().allMatch(other -> other.defaultsTo(label) || !mayUse(other, label)));
      warnings.add(
          usual.line(),
          "queue %s: its jobs now run only on the nodes of %s, but its guarantee, max and userMax come from its share of the nodes without a label; set them as amounts"
              .formatted(queue.getPath(), label));
      return;
    }
    Map<Boolean, List<String>> byUse =
        known.keySet().stream().collect(Collectors.partitioningBy(label -> mayUse(access, label)));
    List<String> open = byUse.getOrDefault(true, List.of());
    List<String> barred = byUse.getOrDefault(false, List.of());
    if (open.isEmpty()) {
      if (!barred.isEmpty() || access.listed() != null) {
        queue.setConstraints(List.of("!" + LABEL));
      }
      return;
    }
    if (!barred.isEmpty()) {
      queue.setConstraints(List.of(LABEL + " notin (" + String.join(", ", barred) + ")"));
    }
    warnings.add(
        known.getOrDefault(open.get(0), 1),
        "queue %s: its jobs may now run on the nodes of %s without asking; one stays off them with the constraint !%s"
            .formatted(queue.getPath(), String.join(", ", open), LABEL));
  }

  /** A star is the default, so it only opens the partitions of which the leaf has a share. */
  private boolean mayUse(Access access, String label) {
    String path = String.join(".", access.leaf().names());
    HadoopProperty max = settings.of(path, ACCESSIBLE + "." + label + ".maximum-capacity");
    if (max != null && isNothing(max)) {
      return false;
    }
    HadoopProperty share = settings.of(path, ACCESSIBLE + "." + label + ".capacity");
    return access.listed() == null
        ? share != null && !isNothing(share)
        : access.listed().contains(label);
  }

  /** In each of a capacity's notations. */
  private static boolean isNothing(HadoopProperty capacity) {
    return !capacity.value().isEmpty()
        && capacity.value().chars().noneMatch(c -> c >= '1' && c <= '9');
  }
}
