package dev.berth.simulator.trace;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CSV file as a spreadsheet saves it. The header is the first line that names the columns,
 * and shows their separator. Blank rows and columns that nobody asks for are passed over.
 */
final class CsvTable {
  private static final CsvFactory CSV = new CsvFactory();
  private static final Pattern POINT =
      Pattern.compile("(\\d{1,3}([,'\\h]\\d{3})+|\\d+)(\\.\\d*)?([eE][+-]?\\d+)?");
  private static final Pattern COMMA =
      Pattern.compile("(\\d{1,3}([.'\\h]\\d{3})+|\\d+)(,\\d*)?([eE][+-]?\\d+)?");

  private CsvTable() {}

  record Header(List<String> columns, char separator) {}

  record Row(Header header, List<String> cells) {
    /** Empty if the file has no such column. */
    String text(String column) {
      int index = header.columns.indexOf(column);
      if (index >= cells.size()) {
        throw Refusal.invalid(
            "expected a value for %s in column %d, found only %d columns"
                .formatted(column, index + 1, cells.size()));
      }
      if (index != header.columns.lastIndexOf(column)) {
        throw Refusal.invalid("the header has two columns named " + column);
      }
      return index < 0 ? "" : cells.get(index);
    }

    /** Where commas do not separate the cells, they may mark decimals. */
    long number(String column, long most) {
      String text = text(column);
      String byPoint = POINT.matcher(text).matches() ? text.replaceAll("[,'\\h]", "") : null;
      String byComma =
          header.separator != ',' && COMMA.matcher(text).matches()
              ? text.replaceAll("[.'\\h]", "").replace(',', '.')
              : byPoint;
      if (byPoint != null && !byPoint.equals(byComma) && text.matches(".*[1-9].*")) {
        throw Refusal.invalid(
            "%s: %s may have decimals or a mark for thousands; save it with neither"
                .formatted(column, Text.quote(text)));
      }
      return TraceFiles.number(column, Objects.requireNonNullElse(byComma, text), 0, most);
    }
  }

  static <T> List<T> read(Path file, List<String> required, Function<Row, T> convert)
      throws IOException {
    List<T> values = new ArrayList<>();
    int line = 1;
    try (BufferedReader lines = TraceFiles.open(file)) {
      Header header = null;
      int headerLine = 0;
      while (header == null) {
        String text = lines.readLine();
        if (text == null) {
          throw Refusal.invalid(
              "expected a header with the columns " + required + ", found no line with them all");
        }
        header = header(text, required);
        headerLine++;
      }
      try (JsonParser csv = parser(lines, header.separator)) {
        while (csv.nextToken() == JsonToken.START_ARRAY) {
          List<String> cells = new ArrayList<>();
          while (csv.nextToken() == JsonToken.VALUE_STRING) {
            line = cells.isEmpty() ? headerLine + csv.currentTokenLocation().getLineNr() : line;
            cells.add(trim(csv.getText()));
          }
          if (!cells.stream().allMatch(String::isEmpty)) {
            values.add(convert.apply(new Row(header, cells)));
          }
        }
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

  private static @Nullable Header header(String line, List<String> required) throws IOException {
    if (!line.toLowerCase(Locale.ROOT).contains(required.get(0))) {
      return null;
    }
    for (char separator : ",;\t|".toCharArray()) {
      List<String> columns = new ArrayList<>();
      try (JsonParser csv = parser(new StringReader(line), separator)) {
        csv.nextToken();
        while (csv.nextToken() == JsonToken.VALUE_STRING) {
          columns.add(trim(csv.getText()).toLowerCase(Locale.ROOT).replaceAll("[ -]", "_"));
        }
      } catch (JsonProcessingException notThisSeparator) {
        continue;
      }
      if (columns.containsAll(required)) {
        return new Header(columns, separator);
      }
    }
    return null;
  }

  private static JsonParser parser(Reader text, char separator) throws IOException {
    JsonParser csv = CSV.createParser(text);
    csv.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
    return csv;
  }

  /** Takes no-break spaces too. */
  private static String trim(String cell) {
    return cell.replace('\u00a0', ' ').strip();
  }
}
