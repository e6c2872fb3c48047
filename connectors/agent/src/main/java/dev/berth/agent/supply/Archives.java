package dev.berth.agent.supply;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.agent.node.LaunchFailure;
import dev.berth.schemas.spec.Text;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks zip and tar archives. Owners, devices and every mode bit but the run bit are left out.
 */
final class Archives {
  private static final int RUN_BIT = 0b001_000_000;
  private static final int SIGNATURE_BYTES = 512;
  private static final int LINK_BYTES = 4_096;
  private static final int DECOMPRESSOR_KIB = 128 << 10;

  // These are read into the agent's memory, so an archive must not choose their size.
  private static final long TAR_HEADER_BYTES = 1 << 20;
  private static final long ZIP_INDEX_BYTES = 16 << 20;

  private static final Set<String> COMPRESSORS =
      Set.of(
          CompressorStreamFactory.GZIP,
          CompressorStreamFactory.BZIP2,
          CompressorStreamFactory.ZSTANDARD);
  private static final Set<Integer> ZIP_METHODS =
      Set.of(
          ZipMethod.STORED.getCode(),
          ZipMethod.DEFLATED.getCode(),
          ZipMethod.ENHANCED_DEFLATED.getCode(),
          ZipMethod.BZIP2.getCode());

  private final FileTree tree;
  private final Path root;
  private long allowance = Long.MAX_VALUE;

  Archives(FileTree tree, Path root) {
    this.tree = tree;
    this.root = root;
  }

  void unpack(Path archive) throws IOException, InterruptedException {
    tree.directory(root);
    try (InputStream bytes = new BufferedInputStream(Files.newInputStream(archive))) {
      bytes.mark(SIGNATURE_BYTES);
      byte[] head = bytes.readNBytes(SIGNATURE_BYTES);
      bytes.reset();
      if (ZipArchiveInputStream.matches(head, head.length)) {
        unzip(archive);
      } else if (TarArchiveInputStream.matches(head, head.length)) {
        untar(bytes);
      } else {
        untar(
            new CompressorStreamFactory(true, DECOMPRESSOR_KIB)
                .createCompressorInputStream(bytes, COMPRESSORS));
      }
    } catch (CompressorException e) {
      throw notAnArchive();
    }
  }

  private static LaunchFailure notAnArchive() {
    return LaunchFailure.ofJob(
        "it is no zip archive, and no tar archive that is plain or packed with gzip, bzip2 or zstd");
  }

  private void untar(InputStream bytes) throws IOException, InterruptedException {
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(
            new ProxyInputStream(bytes) {
              @Override
              protected void afterRead(int count) {
                spend(count);
              }
            },
            UTF_8.name())) {
      TarArchiveEntry entry = next(tar);
      if (entry == null) {
        throw notAnArchive();
      }
      for (; entry != null; entry = next(tar)) {
        Path path = FileTree.resolve(root, entry.getName());
        if (entry.isDirectory()) {
          tree.directory(path);
        } else if (entry.isSymbolicLink()) {
          tree.link(root, path, entry.getLinkName());
        } else if (entry.isLink()) {
          tree.hardLink(path, FileTree.resolve(root, entry.getLinkName()));
        } else if (!entry.isFIFO() && !entry.isBlockDevice() && !entry.isCharacterDevice()) {
          tree.file(path, tar, entry.getRealSize(), (entry.getMode() & RUN_BIT) != 0);
          Files.setLastModifiedTime(path, entry.getLastModifiedTime());
        }
      }
    }
  }

  private @Nullable TarArchiveEntry next(TarArchiveInputStream tar)
      throws IOException, InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    allowance = TAR_HEADER_BYTES;
    TarArchiveEntry entry = tar.getNextEntry();
    allowance = Long.MAX_VALUE;
    return entry;
  }

  private void unzip(Path archive) throws IOException, InterruptedException {
    allowance = ZIP_INDEX_BYTES;
    try (SeekableByteChannel file = new CountedChannel(Files.newByteChannel(archive), this::spend);
        ZipFile zip =
            ZipFile.builder().setSeekableByteChannel(file).setIgnoreLocalFileHeader(true).get()) {
      allowance = Long.MAX_VALUE;
      for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
        Path path = FileTree.resolve(root, entry.getName());
        if (!ZIP_METHODS.contains(entry.getMethod())) {
          throw LaunchFailure.ofJob(
              "%s is packed with zip's method %s; pack it with deflate"
                  .formatted(Text.quote(entry.getName()), entry.getMethod()));
        }
        try (InputStream content = zip.getInputStream(entry)) {
          if (entry.isDirectory()) {
            tree.directory(path);
          } else if (entry.isUnixSymlink()) {
            tree.link(root, path, new String(content.readNBytes(LINK_BYTES), UTF_8));
          } else {
            tree.file(path, content, entry.getSize(), (entry.getUnixMode() & RUN_BIT) != 0);
          }
        }
      }
    }
  }

  private void spend(int bytes) {
    allowance -= Math.max(0, bytes);
    if (allowance < 0) {
      throw LaunchFailure.ofJob(
          "its list of files is too long: a zip archive's may take 16 MiB, and a tar entry's header 1 MiB");
    }
  }
}
