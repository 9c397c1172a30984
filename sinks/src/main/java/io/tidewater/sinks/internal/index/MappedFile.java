package io.tidewater.sinks.internal.index;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Zeroed scratch space in a file that is mapped into memory, chunk by chunk. The operating system
 * keeps as much of it in memory as it can spare. {@link IndexFiles} says what a crash leaves.
 */
final class MappedFile implements AutoCloseable {
  private static final byte[] ZEROS = new byte[64 << 10];

  private final Path directory;
  private final int chunkBits;
  private final Runnable deletion;
  private final RandomAccessFile file;
  private final List<ByteBuffer> chunks = new ArrayList<>();
  private long size;

  MappedFile(Path directory, int chunkBits) {
    this(directory, chunkBits, IndexFiles.in(System.getenv()));
  }

  MappedFile(Path directory, int chunkBits, IndexFiles files) {
    this.directory = directory;
    this.chunkBits = chunkBits;
    try {
      Path path = files.create(directory);
      this.file = new RandomAccessFile(path.toFile(), "rw");
      this.deletion = files.deleteAfter(this, path);
    } catch (IOException e) {
      throw failure(directory, e);
    }
  }

  long size() {
    return size;
  }

  /** The first chunk doubles until it is whole, since a job may have thousands of small files. */
  void growTo(long bytes) {
    int chunkSize = 1 << chunkBits;
    try {
      while (size < bytes) {
        int index = (int) (size >>> chunkBits);
        long start = (long) index << chunkBits;
        int length =
            index > 0 || bytes >= chunkSize
                ? chunkSize
                : Math.min(
                    chunkSize, Math.max(ZEROS.length, 2 * Integer.highestOneBit((int) bytes)));
        // Writing claims the space. In a sparse file, a full disk would show as a memory fault.
        file.seek(size);
        for (long left = start + length - size; left > 0; left -= ZEROS.length) {
          file.write(ZEROS, 0, (int) Math.min(left, ZEROS.length));
        }
        ByteBuffer chunk = file.getChannel().map(FileChannel.MapMode.READ_WRITE, start, length);
        chunks.subList(index, chunks.size()).clear();
        chunks.add(chunk.order(ByteOrder.nativeOrder()));
        size = start + length;
      }
    } catch (IOException e) {
      throw failure(directory, e);
    }
  }

  ByteBuffer chunk(long address) {
    return chunks.get((int) (address >>> chunkBits));
  }

  int offset(long address) {
    return (int) (address & ((1 << chunkBits) - 1));
  }

  @Override
  public void close() {
    chunks.clear();
    size = 0;
    try (file) {
      // The mappings last until they are collected, but the disk is free at once.
      if (file.getFD().valid()) {
        deletion.run();
        file.setLength(0);
      }
    } catch (IOException e) {
      throw failure(directory, e);
    }
  }

  private static UncheckedIOException failure(Path directory, IOException cause) {
    return new UncheckedIOException(
        "The key index cannot be written in %s: %s. Make room there, or choose another directory. The table is unharmed, and a restart rebuilds the index."
            .formatted(directory, cause.getMessage()),
        cause);
  }
}
