package dev.berth.cli.simulation;

import dev.berth.cli.terminal.Say;
import java.util.function.IntConsumer;

/** A bar on stderr that is redrawn in place and erased at the end. It shows only on a terminal. */
public final class ProgressBar implements IntConsumer, AutoCloseable {
  private static final int WIDTH = 40;
  private static final String ERASE_LINE = "\r\033[K";

  private final boolean visible = Say.toTerminal() && !"dumb".equals(System.getenv("TERM"));
  private final String unit;
  private final int total;
  private int shownPercent = -1;

  public ProgressBar(int total, String unit) {
    this.total = Math.max(total, 1);
    this.unit = unit;
  }

  @Override
  public synchronized void accept(int done) {
    int percent = (int) (100L * done / total);
    if (visible && percent > shownPercent) {
      shownPercent = percent;
      int filled = WIDTH * percent / 100;
      String bar = "#".repeat(filled) + ".".repeat(WIDTH - filled);
      System.err.printf("%s[%s] %3d%%  %d of %d %s", ERASE_LINE, bar, percent, done, total, unit);
    }
  }

  @Override
  public synchronized void close() {
    if (shownPercent >= 0) {
      System.err.print(ERASE_LINE);
    }
  }
}
