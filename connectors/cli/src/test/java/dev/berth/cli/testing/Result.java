package dev.berth.cli.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

/** How a process ended, and what it wrote. */
public record Result(int exitCode, String out, String err) {
  /** Asserts the exit code, showing the output if it differs. */
  public Result exits(int expected) {
    assertThat(exitCode)
        .as("exit code, with stdout:%n%s%nstderr:%n%s", out, err)
        .isEqualTo(expected);
    return this;
  }

  public Result succeeds() {
    return exits(0);
  }

  /** Asserts the exit code and that stderr is one line, and returns that line. */
  public String failsInOneLine(int expected) {
    assertThat(exits(expected).err).hasLineCount(1).doesNotContain("Exception");
    return err.strip();
  }

  public JsonNode json() {
    try {
      return new ObjectMapper().readTree(out);
    } catch (JsonProcessingException e) {
      throw new AssertionError("stdout is not JSON:\n" + out, e);
    }
  }
}
