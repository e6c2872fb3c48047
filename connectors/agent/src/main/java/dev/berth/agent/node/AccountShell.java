package dev.berth.agent.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs scripts with the rights of a task's account, for whatever must be opened or fetched for it.
 */
public final class AccountShell {
  private static final Set<String> PROXIES = Set.of("http_proxy", "https_proxy", "no_proxy");
  private static final long LOOK_EVERY_MS = 100;
  private static final long GRACE_MS = 500;
  private static final int MOST_OUTPUT_BYTES = 1 << 20;

  private final TaskUser user;
  private final Path scratch;

  /** {@code scratch} is a directory of the agent's, for what scripts print. */
  public AccountShell(TaskUser user, Path scratch) {
    this.user = user;
    this.scratch = scratch;
  }

  public TaskUser user() {
    return user;
  }

  /** Lines that pass on those of a task's variables that name a proxy. */
  public static String proxies(Map<String, String> variables) {
    return variables.entrySet().stream()
        .filter(variable -> PROXIES.contains(variable.getKey().toLowerCase(Locale.ROOT)))
        .map(variable -> Shell.export(variable.getKey(), variable.getValue()))
        .collect(Collectors.joining());
  }

  /** Gives what the script printed, without space at its ends. */
  public String run(String script, String failure) throws IOException, InterruptedException {
    return new String(run(script, Path.of("/"), failure), UTF_8).strip();
  }

  /** The agent enters {@code directory}, so the account needs no right to those above it. */
  public byte[] run(String script, Path directory, String failure)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile(scratch, "out", "");
    try {
      run(script, directory, output, failure, () -> {});
      return head(output);
    } finally {
      Files.deleteIfExists(output);
    }
  }

  /**
   * Waits for as long as it takes. An interrupt ends the script, and so does an exception from
   * {@code meanwhile}, which is called ten times a second.
   *
   * @throws LaunchFailure with {@code failure} and the script's last complaint, unless it exits 0
   */
  public void run(String script, Path directory, Path output, String failure, Runnable meanwhile)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(user.prefix());
    command.addAll(List.of(Linux.SHELL, "-s"));
    // Files and not pipes, which a daemon that the script starts would hold open.
    Path errors = Files.createTempFile(scratch, "err", "");
    try {
      Process process =
          Linux.bare(command)
              .directory(directory.toFile())
              .redirectOutput(output.toFile())
              .redirectError(errors.toFile())
              .start();
      try {
        send(process, "{\n" + script + "\n} </dev/null\n");
        while (!process.waitFor(LOOK_EVERY_MS, TimeUnit.MILLISECONDS)) {
          meanwhile.run();
        }
      } finally {
        end(process);
      }
      if (process.exitValue() != 0) {
        String complaint =
            new String(head(errors), UTF_8)
                .strip()
                .lines()
                .reduce((first, last) -> last)
                .orElse("exit code " + process.exitValue());
        throw LaunchFailure.ofJob(failure + ": " + complaint.replaceFirst("^Error: ", ""));
      }
    } finally {
      Files.deleteIfExists(errors);
    }
  }

  private static void send(Process process, String script) {
    try (OutputStream input = process.getOutputStream()) {
      input.write(script.getBytes(UTF_8));
    } catch (IOException ended) {
      // Its exit code and its complaint say why.
    }
  }

  private static void end(Process process) {
    if (process.isAlive()) {
      List<ProcessHandle> family =
          Stream.concat(process.descendants(), Stream.of(process.toHandle())).toList();
      family.forEach(ProcessHandle::destroy);
      process.onExit().completeOnTimeout(process, GRACE_MS, TimeUnit.MILLISECONDS).join();
      family.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static byte[] head(Path file) throws IOException {
    try (InputStream bytes = new FileInputStream(file.toFile())) {
      return bytes.readNBytes(MOST_OUTPUT_BYTES);
    }
  }
}
