package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.RecordFiles;
import io.tidewater.sinks.internal.files.RecordSorter;
import io.tidewater.sinks.model.VersionsColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.DeleteFilter;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.LoggerFactory;

/** The live rows of a few files, copied into one, and where each of them went. */
final class FileRewrite {
  private static final int DROPPED = -1;

  /** Which rows of a file to keep. It may also change them. */
  interface Sieve {
    Sieve ALL = (file, columns) -> record -> true;

    Predicate<Record> of(DataFile file, Schema columns);

    /** The last erasure whose subjects it keeps out. */
    default long erasures() {
      return 0;
    }
  }

  private final Table table;
  private final List<StoredFile> inputs;
  private final Schema stored;
  private final int[][] moves;
  private @Nullable DataWriter<Record> writer;
  private @Nullable DataFile output;
  private int rows;
  private long sievedOut;
  private long erasures;

  private FileRewrite(Table table, List<StoredFile> inputs) {
    this.table = table;
    this.inputs = inputs;
    this.stored =
        TableUtil.supportsRowLineage(table)
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    this.moves = new int[inputs.size()][];
  }

  /**
   * Writes the file, in the table's sort order. Throws {@link CancellationException} on an
   * interrupt.
   */
  static FileRewrite of(Table table, List<StoredFile> inputs, Sieve sieve, Path scratch) {
    FileRewrite rewrite = new FileRewrite(table, inputs);
    rewrite.erasures = Math.max(sieve.erasures(), BannedSubjects.swept(table.properties()));
    boolean isWritten = false;
    try {
      rewrite.write(sieve, scratch);
      isWritten = true;
      return rewrite;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      if (!isWritten) {
        rewrite.discard();
      }
    }
  }

  List<StoredFile> inputs() {
    return inputs;
  }

  /** Null if no row was left. */
  @Nullable DataFile output() {
    return output;
  }

  /** The last erasure whose subjects the new file is sure not to have. */
  long erasures() {
    return erasures;
  }

  long sievedOut() {
    return sievedOut;
  }

  /**
   * The new positions of the rows that have been deleted since. Those of a file that is gone all
   * have.
   */
  RoaringBitmap deletedAt(LiveFiles head) {
    RoaringBitmap deleted = new RoaringBitmap();
    for (int i = 0; i < moves.length; i++) {
      int[] moved = moves[i];
      DataFile live = head.find(inputs.get(i).file().location());
      if (live == null) {
        Arrays.stream(moved).filter(position -> position != DROPPED).forEach(deleted::add);
      } else {
        head.readDeleted(live)
            .forEach(
                position -> {
                  if (position < moved.length && moved[(int) position] != DROPPED) {
                    deleted.add(moved[(int) position]);
                  }
                });
      }
    }
    return deleted;
  }

  /** Deletes the file, which must not have been committed. */
  void discard() {
    try {
      finish();
      if (output != null) {
        table.io().deleteFile(output.location());
      }
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(FileRewrite.class)
          .warn("Could not delete an unused file of {}", table.name(), e);
    }
  }

  private void write(Sieve sieve, Path scratch) throws IOException {
    Schema read = TypeUtil.join(stored, new Schema(MetadataColumns.ROW_POSITION));
    int origin = stored.columns().size();
    SortOrder order = table.sortOrder();
    try (RecordSorter sorter = order.isSorted() ? new RecordSorter(read, order, scratch) : null) {
      for (int i = 0; i < moves.length; i++) {
        FileScanTask task = inputs.get(i).task();
        moves[i] = new int[Math.toIntExact(task.file().recordCount())];
        Arrays.fill(moves[i], DROPPED);
        DeleteFilter<Record> deletes =
            new GenericDeleteFilter(LiveFiles.io(table), task, table.schema(), read);
        Predicate<Record> keeps = sieve.of(task.file(), read);
        try (CloseableIterable<Record> records =
            deletes.filter(RecordFiles.read(table, task.file(), deletes.requiredSchema()))) {
          for (Record record : records) {
            if (Thread.currentThread().isInterrupted()) {
              throw new CancellationException();
            }
            record.set(origin, (long) i << Integer.SIZE | (Long) record.get(origin));
            if (!keeps.test(record)) {
              sievedOut++;
            } else if (sorter != null) {
              sorter.add(record);
            } else {
              append(record);
            }
          }
        }
      }
      if (sorter != null) {
        sorter.drain(this::append);
      }
    }
    finish();
  }

  /** Lets go of the writer, which keeps its buffers, while many rewrites wait for one commit. */
  private void finish() throws IOException {
    if (writer != null) {
      writer.close();
      output = writer.toDataFile();
      writer = null;
    }
  }

  private void append(Record record) {
    if (writer == null) {
      boolean keepsEdits =
          VersionsColumn.in(stored) != null
              && inputs.stream().anyMatch(input -> FileNames.mayHoldEdits(input.file().location()));
      writer =
          RecordFiles.write(
              table,
              stored,
              inputs.get(0).file(),
              table.sortOrder(),
              keepsEdits ? FileNames.ofCopyOfEdits() : FileNames.ofCopy());
    }
    long origin = (Long) record.get(stored.columns().size());
    moves[(int) (origin >>> Integer.SIZE)][(int) origin] = rows++;
    writer.write(record);
  }
}
