package dev.berth.cli.terminal;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Keeps the cause of a failed write, which {@code System.out} swallows, for the exit code. */
public final class Stdout extends OutputStream {
  /** As a shell gives for a program whose reader has gone. */
  public static final int BROKEN_PIPE = 141;

  private final OutputStream out = new FileOutputStream(FileDescriptor.out);
  private volatile @Nullable IOException failure;

  private Stdout() {}

  public static Stdout install() {
    Stdout stdout = new Stdout();
    System.setOut(new PrintStream(stdout, true, Charset.defaultCharset()));
    return stdout;
  }

  @Override
  public void write(int one) throws IOException {
    write(new byte[] {(byte) one}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  /** The exit code of a command that ended with this one. Its own failure comes first. */
  public int conclude(int code) {
    IOException failed = failure;
    if (failed == null) {
      return code;
    }
    // As in `berth status | head`, which is nothing to complain about.
    if ("Broken pipe".equals(failed.getMessage())) {
      return code == 0 ? BROKEN_PIPE : code;
    }
    Say.error("cannot write to stdout: " + failed.getMessage());
    return code == 0 ? Failure.FAILED : code;
  }
}
