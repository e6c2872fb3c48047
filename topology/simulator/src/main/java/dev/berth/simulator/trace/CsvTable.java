package dev.berth.simulator.trace;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Reads a CSV file with a header. Blank rows and columns that nobody asks for are passed over. */
final class CsvTable {
  private CsvTable() {}

  record Row(List<String> header, List<String> cells) {
    /** Empty if the file has no such column. */
    String text(String column) {
      int index = header.indexOf(column);
      if (index >= cells.size()) {
        throw Refusal.invalid(
            "expected a value for %s in column %d, found only %d columns"
                .formatted(column, index + 1, cells.size()));
      }
      if (index != header.lastIndexOf(column)) {
        throw Refusal.invalid("the header has two columns named " + column);
      }
      return index < 0 ? "" : cells.get(index);
    }

    long number(String column, long most) {
      return TraceFiles.number(column, text(column), 0, most);
    }
  }

  static <T> List<T> read(Path file, List<String> required, Function<Row, T> convert)
      throws IOException {
    List<T> values = new ArrayList<>();
    List<String> header = List.of();
    int line = 1;
    try (JsonParser csv = new CsvFactory().createParser(TraceFiles.open(file))) {
      while (csv.nextToken() == JsonToken.START_ARRAY) {
        List<String> cells = new ArrayList<>();
        while (csv.nextToken() == JsonToken.VALUE_STRING) {
          line = cells.isEmpty() ? csv.currentTokenLocation().getLineNr() : line;
          cells.add(csv.getText().strip());
        }
        if (cells.stream().allMatch(String::isEmpty)) {
          continue;
        }
        if (header.isEmpty()) {
          header = header(cells, required);
        } else {
          values.add(convert.apply(new Row(header, cells)));
        }
      }
      if (header.isEmpty()) {
        throw Refusal.invalid("expected a header with the columns " + required + ", found nothing");
      }
    } catch (Refusal refusal) {
      throw TraceFiles.at(file, line, refusal);
    } catch (JsonProcessingException broken) {
      throw TraceFiles.at(file, line, Refusal.invalid(Text.printable(broken.getOriginalMessage())));
    } catch (IOException unreadable) {
      throw TraceFiles.explain(file, unreadable);
    }
    return values;
  }

  private static List<String> header(List<String> cells, List<String> required) {
    List<String> header = cells.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    if (!header.containsAll(required)) {
      throw Refusal.invalid(
          "expected a header with the columns %s, separated by commas, found %s"
              .formatted(required, Text.quote(String.join(",", cells))));
    }
    return header;
  }
}
