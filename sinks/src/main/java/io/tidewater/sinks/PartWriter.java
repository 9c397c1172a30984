package io.tidewater.sinks;

import io.tidewater.sinks.internal.flink.StateSerializer;
import java.io.IOException;
import org.apache.flink.annotation.Internal;

/** One of the writers of {@link SinkTasks}. */
@Internal
public final class PartWriter implements AutoCloseable {
  private final ChangeWriter writer;

  PartWriter(ChangeWriter writer) {
    this.writer = writer;
  }

  /** Takes a change, whose row the caller may reuse. */
  public void write(Change change) {
    writer.write(change);
  }

  /**
   * Closes its files, frees its buffers, and returns all since the last cut for the {@link
   * PartCommitter}. A batch may have any number of one writer's parts.
   */
  public byte[] cut() throws IOException {
    writer.flush();
    byte[] part = StateSerializer.PART.serialize(writer.cut());
    writer.release();
    return part;
  }

  /** Call this at a checkpoint for which it had no row, in place of a {@link #cut}. */
  public void rest() {
    writer.rest();
  }

  /** About how much heap a {@link #cut} would free. */
  public long heldBytes() {
    return writer.heldBytes();
  }

  /** The size of its key index and its cache of rows on disk. */
  public long indexBytes() {
    return writer.indexBytes();
  }

  @Override
  public void close() {
    writer.close();
  }
}
