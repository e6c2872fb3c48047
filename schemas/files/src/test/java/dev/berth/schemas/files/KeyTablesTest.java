package dev.berth.schemas.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;

class KeyTablesTest {
  private final Set<String> fields = new TreeSet<>();
  private final Set<String> changed = new HashSet<>();

  /** So a new field cannot be left without a key, nor a new key without a sample. */
  @Test
  void theSamplesSetEveryFieldAndPrintingKeepsThem() {
    List<SpecFile> files = new ArrayList<>(SpecFile.readAll(Samples.source("files/jobs.yaml")));
    files.addAll(SpecFile.readAll(Samples.source("files/pool.yaml")));
    files.addAll(Samples.read("{type: service, command: a, health: {command: b}}"));
    files.addAll(Samples.read("{queue: default, command: a}"));
    files.addAll(SpecFile.readAll(Samples.source("files/shares.yaml")));
    for (SpecFile file : files) {
      assertThat(Samples.read(file.toYaml())).containsExactly(file);
      visit(file instanceof JobFile job ? job.spec() : ((PoolFile) file).spec());
    }

    assertThat(fields).contains("HealthCheck.port", "Quota.percent").isSubsetOf(changed);
  }

  private void visit(Object value) {
    if (value instanceof List<?> items) {
      items.forEach(this::visit);
    } else if (value instanceof SpecificRecord record) {
      for (Schema.Field field : record.getSchema().getFields()) {
        String name = record.getSchema().getName() + "." + field.name();
        Object usual = field.hasDefaultValue() ? SpecificData.get().getDefaultValue(field) : null;
        fields.add(name);
        if (!String.valueOf(usual).equals(String.valueOf(record.get(field.pos())))) {
          changed.add(name);
        }
        visit(record.get(field.pos()));
      }
    }
  }
}
