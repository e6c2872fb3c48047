package dev.berth.agent;

import static dev.berth.agent.TestNode.argv;
import static dev.berth.agent.TestNode.shell;
import static dev.berth.agent.TestNode.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.berth.agent.node.Linux;
import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskFile;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.WarnSpec;
import dev.berth.schemas.spec.Abilities;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FilesTest extends OnNode {
  @BeforeEach
  void start() throws IOException {
    Path secrets = Files.createDirectory(node.directory.resolve("secrets"));
    node.start(settings -> settings.maxFilesBytes(1 << 20).secrets(secrets));
  }

  @Test
  void putsFilesWhereTheTaskRunsAndLaysThemOverAnArchive() throws IOException {
    TaskFile script =
        text(
            "#!/bin/sh\ncat conf/a lib/x/one lib/two lib/x/link lib/hard; [ $PWD = $BERTH_FILES ] && echo $BERTH_CPUS $BERTH_MEMORY");
    script.setExecutable(true);
    TaskFile archive = tar("./x/one=1", "two=old", "x/link->../x/one", "hard=>x/one");
    assertThat(
            node.run(
                argv("./run")
                    .setResources(Map.of("cpu", 1500L, "memory", 1L << 30))
                    .setFiles(
                        Map.of(
                            "run", script, "conf/a", text("a"), "lib", archive, "lib/two",
                            text("2")))))
        .isEqualTo("a12112 1073741824\n");
  }

  @Test
  void aZipArchiveKeepsItsRunBits() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(bytes)) {
      ZipArchiveEntry entry = new ZipArchiveEntry("bin/run");
      entry.setUnixMode(UnixStat.FILE_FLAG | UnixStat.DEFAULT_DIR_PERM);
      zip.putArchiveEntry(entry);
      zip.write("#!/bin/sh\necho ran".getBytes(UTF_8));
      zip.closeArchiveEntry();
    }
    assertThat(node.run(argv("app/bin/run").setFiles(Map.of("app", packed(bytes)))))
        .isEqualTo("ran\n");
  }

  @Test
  void refusesAZipMethodThatItLacks() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipArchiveOutputStream zip = new ZipArchiveOutputStream(bytes)) {
      ZipArchiveEntry entry = new ZipArchiveEntry("xz");
      entry.setMethod(95);
      entry.setCrc(0);
      entry.setSize(1);
      entry.setCompressedSize(1);
      zip.addRawArchiveEntry(entry, new ByteArrayInputStream(new byte[1]));
    }

    assertThat(node.startFailure(shell("true").setFiles(Map.of("app", packed(bytes)))))
        .contains("method 95");
  }

  @Test
  void checksTheDigestOfContentToo() {
    TaskFile file = text("hello");
    file.setSha256(DigestUtils.sha256Hex("hello"));
    assertThat(node.run(shell("cat f").setFiles(Map.of("f", file)))).isEqualTo("hello");

    file.setSha256(DigestUtils.sha256Hex("other"));
    assertThat(node.startFailure(shell("cat f").setFiles(Map.of("f", file))))
        .contains("wrong digest");
  }

  @Test
  void refusesAnAccountsSecretsThatAreALink() throws IOException {
    Path elsewhere = Files.createDirectory(node.directory.resolve("elsewhere"));
    Files.writeString(elsewhere.resolve("db"), "not yours");
    Files.createSymbolicLink(
        node.directory.resolve("secrets").resolve(System.getProperty("user.name")), elsewhere);

    assertThat(node.startFailure(shell("true").setSecrets(Map.of("DB", "db"))))
        .contains("not a link");
  }

  @Test
  void refusesAnArchiveThatLeavesItsDirectoryOrIsTooLarge() throws IOException {
    Map<String, String> causes =
        Map.of(
            "../out=x",
            "leaves",
            node.directory + "/out=x",
            "leaves",
            "a->/etc",
            "leaves",
            "d/a->../..",
            "leaves",
            "d/up->.. a->d/up/..",
            "leaves",
            "a=>../../status",
            "leaves",
            "d/x=1 a->d a/y=1",
            "through the link",
            "big=" + "x".repeat(2 << 20),
            "--max-files",
            "padded=x",
            "header");
    for (Map.Entry<String, String> bad : causes.entrySet()) {
      assertThat(
              node.startFailure(
                  shell("true").setFiles(Map.of("lib", tar(bad.getKey().split(" ", -1))))))
          .contains(bad.getValue());
    }
    assertThat(
            node.startFailure(
                shell("true").setFiles(Map.of("lib", tar("a/".repeat(2_100) + "f=x")))))
        .contains("longer than 4,096");
    TaskFile plain = text("no archive");
    plain.setUnpack(true);
    assertThat(node.startFailure(shell("true").setFiles(Map.of("lib", plain))))
        .contains("\"lib\"", "no zip archive");
    assertThat(node.directory.resolve("out")).doesNotExist();
  }

  @Test
  void fetchesOnceAgainstADigestAndSaysThatItIsPreparing() throws Exception {
    node.require(Abilities.FETCH::equals, "curl is not installed");
    CompletableFuture<Void> answer = new CompletableFuture<>();
    AtomicInteger requests = new AtomicInteger();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/model",
        exchange -> {
          requests.incrementAndGet();
          answer.join();
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write("weights".getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    try {
      String site = "http://127.0.0.1:" + server.getAddress().getPort();
      long first = node.place(fetching(site + "/model", "weights"));
      long second = node.place(fetching(site + "/model", "weights"));
      long stopped = node.place(fetching(site + "/model", "weights"));
      assertThat(node.awaitReport(stopped, TaskReport::getPreparing).getMessage())
          .isEqualTo("fetching the file \"model\"");
      node.stop(stopped);
      assertThat(node.awaitEnd(stopped).getOutcome()).isEqualTo(Outcome.STOPPED);
      assertThat(node.run(shell("echo meanwhile"))).isEqualTo("meanwhile\n");
      answer.complete(null);
      assertThat(node.awaitOutput(first, LogStream.STDOUT)).isEqualTo("weights");
      assertThat(node.awaitOutput(second, LogStream.STDOUT)).isEqualTo("weights");
      int fetched = requests.get();
      assertThat(node.run(fetching(site + "/model", "weights"))).isEqualTo("weights");
      assertThat(requests).hasValue(fetched).hasValueLessThanOrEqualTo(2);
      assertThat(node.startFailure(fetching(site + "/model?token=t0p", "other")))
          .contains("wrong digest")
          .doesNotContain("t0p");
      assertThat(node.startFailure(fetching(site + "/none", "other"))).contains("404");
      assertThat(node.startFailure(fetching("file:///dev/zero", "other"))).contains("--max-files");
    } finally {
      answer.complete(null);
      server.stop(0);
    }
  }

  /** It spoils its own copy, which must not reach the cache. */
  private static TaskSpec.Builder fetching(String url, String content) {
    return shell("cat model; echo spoilt >model")
        .setFiles(
            Map.of(
                "model",
                TaskFile.newBuilder()
                    .setUrl(url)
                    .setSha256(DigestUtils.sha256Hex(content))
                    .build()));
  }

  @Test
  void aSecretIsTheSameHoweverItWasSavedAndLeavesNoCopy() throws IOException {
    Path own =
        Files.createDirectory(
            node.directory.resolve("secrets").resolve(System.getProperty("user.name")));
    for (String saved : List.of("it's $x", "it's $x\n", "\uFEFFit's $x\r\n")) {
      Files.writeString(own.resolve("db"), saved);
      assertThat(
              node.run(
                  shell("[ \"$DB\" = \"it's \"'$x' ] && echo same").setSecrets(Map.of("DB", "db"))))
          .isEqualTo("same\n");
    }
    assertThat(Linux.run(List.of("grep", "-rF", "s $x", node.data.toString()))).isEmpty();
    assertThat(node.startFailure(shell("true").setSecrets(Map.of("DB", "other"))))
        .contains("\"other\"", "missing");
  }

  @Test
  void outputGoesToAPathOfTheUsersChoice() {
    String path = node.directory + "/{job}/{instance}-{attempt}.log";
    long id = node.place(shell("echo out; echo err >&2").setStdout(path).setStderr(path));
    assertThat(node.awaitOutput(id, LogStream.STDOUT)).isEmpty();
    assertThat(node.read("job/2-" + id + ".log")).isEqualTo("out\nerr\n");
    TaskReport end =
        node.awaitEnd(node.place(shell("true").setStdout(node.directory + "/unmounted/{job}.log")));
    assertThat(end.getOutcome()).isEqualTo(Outcome.START_FAILED);
    assertThat(end.getMessage()).contains("unmounted");
  }

  @Test
  void aWarningReachesTheProgramAndSparesTheShellAroundIt() {
    String saver = "trap 'echo saved; exit' USR1; while :; do sleep 0.05; done";
    assertThat(
            node.run(
                shell("sh -c \"$SAVER\"; echo after")
                    .setEnv(Map.of("SAVER", saver))
                    .setTimeLimitMs(600_000L)
                    .setWarn(new WarnSpec("USR1", 598_000L))))
        .isEqualTo("saved\nafter\n");
  }

  /**
   * Each entry is {@code name=text}, {@code name->target} or, for a hard link, {@code
   * name=>target}.
   */
  private static TaskFile tar(String... entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {

      for (String text : entries) {
        String[] parts = text.split("->|=>|=", 2);
        byte kind =
            text.contains("->")
                ? TarConstants.LF_SYMLINK
                : text.contains("=>") ? TarConstants.LF_LINK : TarConstants.LF_NORMAL;
        TarArchiveEntry entry = new TarArchiveEntry(parts[0], kind, true);
        byte[] content = kind == TarConstants.LF_NORMAL ? parts[1].getBytes(UTF_8) : new byte[0];
        entry.setSize(content.length);
        entry.setLinkName(kind == TarConstants.LF_NORMAL ? "" : parts[1]);
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
        if (parts[0].equals("padded")) {
          entry.addPaxHeader("comment", "x".repeat(2 << 20));
        }
        tar.putArchiveEntry(entry);
        tar.write(content);
        tar.closeArchiveEntry();
      }
    }
    return packed(bytes);
  }

  private static TaskFile packed(ByteArrayOutputStream bytes) {
    return TaskFile.newBuilder()
        .setContent(ByteBuffer.wrap(bytes.toByteArray()))
        .setUnpack(true)
        .build();
  }
}
