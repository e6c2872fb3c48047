package dev.berth.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Whole lines of a stream. Unlike a BufferedReader, it never takes a line cut short for one. */
final class Lines implements Closeable {
  private final InputStream in;

  Lines(InputStream in) {
    this.in = new BufferedInputStream(in);
  }

  String next() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("the stream was cut");
      }
      line.write(next);
    }
    return line.toString(UTF_8);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
