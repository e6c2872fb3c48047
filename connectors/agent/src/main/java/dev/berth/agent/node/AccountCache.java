package dev.berth.agent.node;

import dev.berth.schemas.host.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/**
 * A directory of the agent's with a file {@code UID-KEY} for each thing that was fetched for an
 * account. Accounts share nothing, so knowing a digest or a name gives nobody another's file. A
 * file's time is that of its last use.
 */
public final class AccountCache {
  public interface Use<T> {
    T with(Path entry) throws IOException, InterruptedException;
  }

  public interface Eviction {
    /** Frees what the entry stands for, and gives whether that worked. */
    boolean free(long uid, Path entry) throws IOException, InterruptedException;
  }

  private final Path directory;
  private final Set<Path> inUse = new HashSet<>();

  public AccountCache(Path directory) {
    this.directory = directory;
  }

  /** The entry may not exist yet. Its users take turns, so many tasks cause one fetch. */
  public <T> T use(TaskUser user, String key, Use<T> use) throws IOException, InterruptedException {
    Path entry = PrivateFiles.directory(directory).resolve(user.uid() + "-" + key);
    synchronized (inUse) {
      while (!inUse.add(entry)) {
        inUse.wait();
      }
    }
    try {
      return use.with(entry);
    } finally {
      release(entry);
    }
  }

  /** Evicts the entries that were last used before this time. */
  public void sweep(long beforeMs, Eviction eviction) throws IOException, InterruptedException {
    for (File file : Objects.requireNonNullElse(directory.toFile().listFiles(), new File[0])) {
      if (file.getName().matches("[0-9]{1,10}-.+") && claimIfOld(file, beforeMs)) {
        try {
          if (eviction.free(Long.parseLong(file.getName().split("-", 2)[0]), file.toPath())) {
            Files.deleteIfExists(file.toPath());
          }
        } finally {
          release(file.toPath());
        }
      }
    }
  }

  private boolean claimIfOld(File file, long beforeMs) {
    synchronized (inUse) {
      return file.lastModified() < beforeMs && inUse.add(file.toPath());
    }
  }

  private void release(Path entry) {
    var unused = entry.toFile().setLastModified(System.currentTimeMillis());
    synchronized (inUse) {
      inUse.remove(entry);
      inUse.notifyAll();
    }
  }
}
