package dev.berth.benchmarks.db;

import dev.berth.schemas.host.UnixAccount;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A new database on loopback. */
final class Postgres implements AutoCloseable {
  static final String USER = "benchmark";

  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

  final String password = UUID.randomUUID().toString();
  private final Path home;
  private final int port;
  private final List<String> asItsUser = new ArrayList<>();

  Postgres(Path home, boolean flush) throws IOException {
    this.home = Files.createDirectories(home);
    Path passwordFile = Files.writeString(home.resolve("password"), password);
    if (UnixAccount.own().uid() == 0) {
      // It refuses to run as root.
      asItsUser.addAll(List.of("runuser", "-u", "nobody", "--"));
      Files.setPosixFilePermissions(home.getParent(), PosixFilePermissions.fromString("rwx--x--x"));
      Files.setOwner(
          home,
          home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwx------"));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    call(
        "initdb",
        "-D",
        "data",
        "-U",
        USER,
        "-A",
        "scram-sha-256",
        "--no-sync",
        "--pwfile",
        passwordFile.toString());
    call(
        "pg_ctl",
        "start",
        "-w",
        "-D",
        "data",
        "-l",
        "server.log",
        "-o",
        "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c synchronous_commit=%s -p %s"
            .formatted(flush ? "on" : "off", port));
  }

  String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  private void call(String program, String... arguments) throws IOException {
    List<String> line = new ArrayList<>(asItsUser);
    line.add(find(program));
    line.addAll(List.of(arguments));
    Path log = home.resolve(program + ".log");
    Process process =
        new ProcessBuilder(line)
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(
          program + " failed; it needs Debian's package postgresql: " + Files.readString(log));
    }
  }

  /** Debian keeps the server's programs off the PATH. */
  private static String find(String program) throws IOException {
    if (!Files.isDirectory(DEBIAN)) {
      return program;
    }
    try (Stream<Path> versions = Files.list(DEBIAN)) {
      return versions
          .map(version -> version.resolve("bin").resolve(program))
          .filter(Files::isExecutable)
          .map(Path::toString)
          .max(Comparator.naturalOrder())
          .orElse(program);
    }
  }

  @Override
  public void close() throws IOException {
    call("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate");
  }
}
