package dev.berth.schemas.files;

import java.io.StringWriter;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;

/** Writes a tree as people write YAML: innermost lists and mappings on one line, no anchors. */
public final class YamlWriter {
  private YamlWriter() {}

  /** {@code tree} holds maps, lists, strings, numbers and booleans. */
  public static String write(Map<String, ?> tree) {
    DumperOptions options = new DumperOptions();
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setSplitLines(false);
    options.setDereferenceAliases(true);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    Yaml yaml = new Yaml(options);
    Node root = yaml.represent(tree);
    ((MappingNode) root).setFlowStyle(FlowStyle.BLOCK);
    StringWriter text = new StringWriter();
    yaml.serialize(root, text);
    return text.toString();
  }
}
