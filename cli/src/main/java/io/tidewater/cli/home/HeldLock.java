package io.tidewater.cli.home;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A lock on a file, which the operating system frees however its process ends. */
public final class HeldLock implements AutoCloseable {

  /** Whether others may hold the lock too. */
  public enum Mode {
    SHARED,
    EXCLUSIVE
  }

  // Closing any channel of a file frees all of a process's locks on it, so each is opened once.
  private static final Map<Path, OpenFile> OPEN = new HashMap<>();

  private final Path path;
  private final OpenFile file;
  private boolean released;

  private static final class OpenFile {
    final FileChannel channel;
    final Mode mode;
    int holders;

    OpenFile(FileChannel channel, Mode mode) {
      this.channel = channel;
      this.mode = mode;
    }
  }

  private HeldLock(Path path, OpenFile file) {
    this.path = path;
    this.file = file;
    file.holders++;
  }

  /** Takes the lock, unless a holder in this process or another is in the way. */
  static Optional<HeldLock> tryTake(Path realPath, Mode mode) {
    synchronized (OPEN) {
      OpenFile open = OPEN.get(realPath);
      if (open != null) {
        return open.mode == Mode.SHARED && mode == Mode.SHARED
            ? Optional.of(new HeldLock(realPath, open))
            : Optional.empty();
      }
      try {
        return lockFile(realPath, mode);
      } catch (IOException e) {
        throw new UncheckedIOException("Could not lock " + realPath, e);
      }
    }
  }

  private static Optional<HeldLock> lockFile(Path path, Mode mode) throws IOException {
    FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE);
    try {
      if (channel.tryLock(0, Long.MAX_VALUE, mode == Mode.SHARED) == null) {
        return Optional.empty();
      }
      var file = new OpenFile(channel, mode);
      OPEN.put(path, file);
      return Optional.of(new HeldLock(path, file));
    } finally {
      if (!OPEN.containsKey(path)) {
        channel.close();
      }
    }
  }

  @Override
  public void close() {
    synchronized (OPEN) {
      if (released) {
        return;
      }
      released = true;
      if (--file.holders == 0) {
        OPEN.remove(path);
        try {
          file.channel.close();
        } catch (IOException e) {
          throw new UncheckedIOException("Could not unlock " + path, e);
        }
      }
    }
  }
}
