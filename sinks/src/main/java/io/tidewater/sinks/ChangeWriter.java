package io.tidewater.sinks;

import io.tidewater.sinks.internal.connect.ReconnectingTables;
import io.tidewater.sinks.internal.connect.SinkConfig;
import io.tidewater.sinks.internal.settings.WriterLimits;
import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.internal.write.PatchSender;
import io.tidewater.sinks.internal.write.TableWriter;
import io.tidewater.sinks.progress.Advance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link TableWriter} that takes every kind of {@link Change}, with its own way to the table. */
final class ChangeWriter implements AutoCloseable {
  private final ReconnectingTables connection;
  private final TableWriter writer;
  private final Rejections.@Nullable Writer rejections;
  private Advance.Sum advance = new Advance.Sum();

  /** Builds the index. */
  ChangeWriter(
      SinkConfig config,
      @Nullable Rejections rejected,
      TableWriter.Share share,
      WriterLimits limits)
      throws IOException {
    // Credentials that this process lacks are no outage to wait for.
    var unused = config.catalog().get();
    this.connection =
        new ReconnectingTables(config.retrying("open", config::connect), config::connect);
    try {
      this.writer = TableWriter.open(connection.tables(), config.layout(), limits, share);
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }

    this.rejections = rejected == null ? null : rejected.open();
  }

  void write(Change change) {
    if (change instanceof Change.Upsert upsert) {
      writer.upsert(upsert.row(), upsert.schema());
    } else if (change instanceof Change.Delete delete) {
      writer.delete(delete.row(), delete.schema());
    } else if (change instanceof Change.Partial partial) {
      writer.partial(partial.row(), partial.schema(), partial.absent());
    } else if (change instanceof Change.Patch patch) {
      patch(patch);
    } else if (change instanceof Change.Truncate truncate) {
      writer.truncate(truncate.version());
    } else {
      advance.add(((Change.Read) change).advance());
    }
  }

  void flush() throws IOException {
    writer.flush();
    if (rejections != null) {
      advance.add(rejections.flush());
    }
  }

  /** Hands over all since the last cut, which must have been flushed. */
  BatchPart cut() {
    BatchPart part = writer.cut(advance.total());
    advance = new Advance.Sum();
    return part;
  }

  long heldBytes() {
    return writer.heldBytes();
  }

  void release() {
    writer.release();
  }

  void rest() {
    writer.rest();
  }

  long indexBytes() {
    return writer.indexBytes();
  }

  @Override
  public void close() {
    try (connection;
        rejections) {
      writer.close();
    }
  }

  private void patch(Change.Patch patch) {
    Rejections.Writer rejected =
        Objects.requireNonNull(rejections, "A sink needs rejections in order to take patches");
    byte[] receipt = patch.receipt();
    rejected.expect();
    writer.patch(
        patch.row(),
        patch.schema(),
        patch.unchanged(),
        new PatchSender() {
          @Override
          public int heldBytes() {
            return receipt.length;
          }

          @Override
          public boolean leavesOutNulls() {
            return rejected.leavesOutNulls();
          }

          @Override
          public void reject() {
            try {
              rejected.reject(receipt);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }

          @Override
          public boolean admits(
              Function<String, @Nullable Object> own, Function<String, @Nullable Object> previous) {
            try {
              return rejected.admits(receipt, own, previous);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        });
  }
}
