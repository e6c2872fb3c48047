package dev.berth.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TableTest {
  @Test
  void alignsColumnsAndStripsControlCharacters() {
    Table table = new Table("NAME", "N", "NOTE").row("a\033[2Jb\nc", 12, "").row("d", 3, "x\007");

    assertThat(table.toString())
        .isEqualTo(
            """
            NAME     N   NOTE
            a[2Jb c  12  -
            d        3   x
            """);
  }
}
