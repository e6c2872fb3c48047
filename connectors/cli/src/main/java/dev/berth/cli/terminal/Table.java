package dev.berth.cli.terminal;

import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Columns aligned with spaces. Cells lose their control characters, and an empty one shows "-". */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  public Table(String... headings) {
    widths = new int[headings.length];
    row((Object[]) headings);
  }

  public Table row(Object... cells) {
    List<String> row =
        Arrays.stream(cells)
            .map(cell -> Text.printable(cell.toString()))
            .map(cell -> cell.isEmpty() ? "-" : cell)
            .toList();
    for (int column = 0; column < row.size(); column++) {
      widths[column] = Math.max(widths[column], width(row.get(column)));
    }
    rows.add(row);
    return this;
  }

  public void print() {
    System.out.print(this);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        String cell = row.get(column);
        boolean last = column == row.size() - 1;
        text.append(cell).append(last ? "\n" : " ".repeat(widths[column] - width(cell) + 2));
      }
    }
    return text.toString();
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
