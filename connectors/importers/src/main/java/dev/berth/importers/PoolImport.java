package dev.berth.importers;

import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.PoolCheck;
import dev.berth.schemas.spec.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Another scheduler's queues as pool files. The source's defaults are written out where Berth's
 * differ, and each setting that has no counterpart gets a warning. docs/import.md has the mapping.
 *
 * @param pools one, or one for each YuniKorn partition
 */
public record PoolImport(List<PoolFile> pools, List<String> warnings) {
  private static final String YARN_FILE = "capacity-scheduler.xml";

  /**
   * Reads a YARN capacity-scheduler.xml or a YuniKorn queues.yaml, bare or in a ConfigMap.
   *
   * @throws Refusal if it is neither, or describes queues that cannot be
   */
  public static PoolImport from(Source source) {
    Warnings warnings = new Warnings(source.name());
    List<PoolFile> pools =
        source.text().stripLeading().startsWith("<")
            ? List.of(YarnImport.convert(source, 0, warnings))
            : fromYaml(source, warnings);
    for (PoolFile pool : pools) {
      try {
        PoolCheck.check(pool.spec());
      } catch (Refusal refusal) {
        throw new Refusal(refusal.code(), source.name() + ": " + refusal.getMessage());
      }
    }
    return new PoolImport(pools, warnings.inOrder());
  }

  /** A file that {@code berth apply} takes. */
  public String toYaml() {
    return pools.stream().map(PoolImport::withReminder).collect(Collectors.joining("---\n"));
  }

  /** The warnings are gone by the time someone edits the file. */
  private static String withReminder(PoolFile pool) {
    boolean unfilled = pool.spec().getGroups().containsValue(List.of());
    return (unfilled
            ? "# List the users of each empty group. Until then it admits nobody and matches no route.\n"
            : "")
        + pool.toYaml();
  }

  private static List<PoolFile> fromYaml(Source source, Warnings warnings) {
    for (Value document : objects(source)) {
      if (document.get("partitions") != null) {
        return YuniKornImport.convert(document, warnings);
      }
      Value data = document.get("data");
      if (data == null || !data.isMapping()) {
        continue;
      }
      Value group = data.get("service.policyGroup");
      Value queues = data.get((group == null ? "queues" : group.text()) + ".yaml");
      if (queues != null) {
        warnings.otherKeys("the ConfigMap", data, List.of("service.policyGroup", queues.key()));
        // The empty lines make messages count lines as the outer file does.
        Source inner = new Source(source.name(), "\n".repeat(queues.line()) + queues.text());
        return YuniKornImport.convert(inner.document(), warnings);
      }
      Value xml = data.get(YARN_FILE);
      if (xml != null) {
        warnings.otherKeys("the ConfigMap", data, List.of(YARN_FILE));
        Source inner = new Source(source.name(), xml.text());
        return List.of(YarnImport.convert(inner, xml.line(), warnings));
      }
    }
    throw Refusal.invalid(
        source.name()
            + ": expected a YARN capacity-scheduler.xml, a YuniKorn queues.yaml with"
            + " \"partitions\", or a ConfigMap that holds one of them");
  }

  /** The documents, and the items of a list such as {@code kubectl get} prints. */
  private static List<Value> objects(Source source) {
    List<Value> objects = new ArrayList<>();
    for (Value document : source.documents()) {
      Value items = document.isMapping() ? document.get("items") : null;
      (items == null ? document : items)
          .items().stream().filter(Value::isMapping).forEach(objects::add);
    }
    return objects;
  }
}
