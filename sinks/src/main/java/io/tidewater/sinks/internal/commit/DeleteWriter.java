package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.RandomIds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.OutputFileFactory;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes the deleted positions of data files, in the form that the table's format version takes.
 */
public interface DeleteWriter {

  static DeleteWriter forTable(Table table) {
    return TableUtil.formatVersion(table) >= 3 ? new Vectors(table) : new PositionFiles(table);
  }

  /** Takes all deleted positions of one file: those that it had, and more. */
  void write(DataFile file, PositionDeleteIndex before, RoaringBitmap more);

  List<DeleteFile> finish();

  private static OutputFileFactory outputs(Table table, FileFormat format) {
    return OutputFileFactory.builderFor(table, 0, 0)
        .format(format)
        .operationId(RandomIds.next())
        .suffix("deletes")
        .build();
  }

  private static PartitionSpec spec(Table table, DataFile file) {
    return Objects.requireNonNull(table.specs().get(file.specId()));
  }

  /** Format 3: one Puffin file with a deletion vector for each data file. */
  final class Vectors implements DeleteWriter {
    private final Table table;
    private final Map<String, PositionDeleteIndex> earlier = new HashMap<>();
    private final BaseDVFileWriter writer;

    private Vectors(Table table) {
      this.table = table;
      this.writer = new BaseDVFileWriter(outputs(table, FileFormat.PUFFIN), earlier::remove);
    }

    @Override
    public void write(DataFile file, PositionDeleteIndex before, RoaringBitmap more) {
      // Iceberg joins them bitmap to bitmap, so a commit does not pay for each old position.
      if (!before.isEmpty()) {
        earlier.put(file.location(), before);
      }
      PartitionSpec spec = spec(table, file);
      for (IntIterator positions = more.getIntIterator(); positions.hasNext(); ) {
        writer.delete(file.location(), positions.next(), spec, file.partition());
      }
    }

    @Override
    public List<DeleteFile> finish() {
      try {
        writer.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return writer.result().deleteFiles();
    }
  }

  /**
   * Format 2: a position delete file for each data file, so that the next commit can replace it.
   */
  final class PositionFiles implements DeleteWriter {
    private final Table table;
    private final OutputFileFactory outputs;
    private final List<DeleteFile> written = new ArrayList<>();

    private PositionFiles(Table table) {
      this.table = table;
      this.outputs = outputs(table, FileFormat.PARQUET);
    }

    @Override
    public void write(DataFile file, PositionDeleteIndex before, RoaringBitmap more) {
      RoaringBitmap deleted = more.clone();
      before.forEach(position -> deleted.add(Math.toIntExact(position)));
      EncryptedOutputFile output = outputs.newOutputFile();
      try {
        PositionDeleteWriter<Void> writer =
            FormatModelRegistry.<Void>positionDeleteWriteBuilder(FileFormat.PARQUET, output)
                .setAll(table.properties())
                .metricsConfig(MetricsConfig.forPositionDelete())
                .spec(spec(table, file))
                .partition(file.partition())
                .keyMetadata(output.keyMetadata())
                .build();
        try (writer) {
          PositionDelete<Void> delete = PositionDelete.create();
          for (IntIterator positions = deleted.getIntIterator(); positions.hasNext(); ) {
            writer.write(delete.set(file.location(), positions.next()));
          }
        }
        written.add(writer.toDeleteFile());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public List<DeleteFile> finish() {
      return written;
    }
  }
}
