package io.tidewater.cli.scan;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.decoding.GenericValues;
import io.tidewater.sinks.TableChanges;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.data.Record;
import org.jspecify.annotations.Nullable;

/**
 * Holds a changelog's lines on disk until the checkpoint after them is complete. A job that
 * restarts, as when an erasure deletes a file under it, then prints no change twice.
 */
public final class HeldChanges implements AutoCloseable {
  private final ChangeLine line;
  private final Path directory;
  private final Terminal terminal;
  private final NavigableMap<Long, Path> sealed = new TreeMap<>();
  private final CompletableFuture<Void> printing = new CompletableFuture<>();
  private @Nullable JsonGenerator json;
  private @Nullable Record before;

  public HeldChanges(ChangeLine line, Path directory, Terminal terminal) {
    this.line = line;
    this.directory = directory;
    this.terminal = terminal;
  }

  /** Fails if the output does. Nothing more is printed once it is complete. */
  public CompletableFuture<Void> printing() {
    return printing;
  }

  /** An {@code UPDATE_AFTER} must come straight after its {@code UPDATE_BEFORE}. */
  public synchronized void add(RowData row) throws IOException {
    Record values = GenericValues.of(line.columns(), row);
    if (json == null) {
      json = Terminal.json(Files.newOutputStream(unsealed()));
    }
    switch (row.getRowKind()) {
      case INSERT -> line.write(new TableChanges.RowChange(null, values), json);
      case UPDATE_BEFORE -> before = values;
      case UPDATE_AFTER -> line.write(new TableChanges.RowChange(before, values), json);
      case DELETE -> line.write(new TableChanges.RowChange(values, null), json);
    }
  }

  /** What has been added belongs to this checkpoint. */
  public synchronized void seal(long checkpoint) throws IOException {
    if (json != null) {
      closeFile();
      sealed.put(checkpoint, Files.move(unsealed(), directory.resolve(checkpoint + ".jsonl")));
    }
  }

  /** Prints the lines of this checkpoint and those before it. */
  public synchronized void printUpTo(long checkpoint) {
    try {
      while (!sealed.isEmpty() && sealed.firstKey() <= checkpoint) {
        Path file = sealed.pollFirstEntry().getValue();
        try (Stream<String> lines = Files.lines(file)) {
          lines.takeWhile(unused -> !printing.isDone()).forEach(terminal::result);
        }
        Files.delete(file);
      }
    } catch (IOException | RuntimeException e) {
      printing.completeExceptionally(e);
    }
  }

  /** The job goes on from this checkpoint, whose completion may not have been told. */
  public synchronized void restartFrom(long checkpoint) throws IOException {
    printUpTo(checkpoint);
    closeFile();
    while (!sealed.isEmpty()) {
      Files.delete(sealed.pollFirstEntry().getValue());
    }
  }

  /** It does not wait for a reader of the output that is stuck. */
  @Override
  public void close() {
    printing.complete(null);
  }

  private Path unsealed() {
    return directory.resolve("next.jsonl");
  }

  private void closeFile() throws IOException {
    if (json != null) {
      try (OutputStream unused = (OutputStream) json.getOutputTarget()) {
        json.close();
      } finally {
        json = null;
      }
    }
  }
}
